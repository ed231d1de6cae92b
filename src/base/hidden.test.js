import { expect, test } from "vitest";
import { markHidden, withoutHidden } from "./hidden.ts";

const SCOTLAND = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";

test.each([
  `❤️ 1️⃣ 👩🏽‍💻 ❤️‍🔥 🏳️‍⚧️ 🇳🇿 ☺\ufe0e ${SCOTLAND}`,
  "葛\u{e0100}城, ∩\ufe00 and می\u200cخواهم",
  "\ufeffsoft\u00adware",
])("emoji and ordinary writing stay whole: %s", (text) => {
  expect([markHidden(text), withoutHidden(text)]).toEqual([text, text]);
});

test.each([
  ["a\u{e0068}\u{e0069}b", "a\\u{e0068}\\u{e0069}b", "ab"],
  ["🏴\u{e0068}\u{e007f}", "🏴\\u{e0068}\\u{e007f}", "🏴"],
  [`${SCOTLAND}\u{e0068}`, `${SCOTLAND}\\u{e0068}`, SCOTLAND],
  ["❤\ufe0f\ufe0f\u{e0158}", "❤\ufe0f\\ufe0f\\u{e0158}", "❤\ufe0f"],
  ["葛\u{e0100}\u{e0101}", "葛\u{e0100}\\u{e0101}", "葛\u{e0100}"],
  ["a\u{e0158}b\ufe01", "a\\u{e0158}b\\ufe01", "ab"],
  ["a\u202eb\u2062\u3164", "a\\u202eb\\u2062\\u3164", "ab"],
  ["a\u200b\u200c\u200db", "a\\u200b\\u200c\u200db", "a\u200db"],
])("hidden characters are spelled out or dropped: %j", (text, marked, stripped) => {
  expect([markHidden(text), withoutHidden(text)]).toEqual([marked, stripped]);
});
