import { expect, test } from "vitest";
import { decodeAny, decodeExactly, isText, splitter, streamDecoder } from "./text.ts";

test("text is UTF-8 with no NUL, and an exact decoding keeps the byte order mark", () => {
  const samples = [Buffer.from("\uFEFFgröße"), Buffer.from("a\0"), Buffer.from("größe", "latin1")];
  expect(samples.map(decodeExactly)).toEqual(["\uFEFFgröße", "a\0", undefined]);
  expect(samples.map(isText)).toEqual([true, false, false]);
});

test("a source file may be marked UTF-16, or mix UTF-8 and Latin-1 lines", () => {
  const little = Buffer.from("\uFEFFgröße", "utf16le");
  const mixed = Buffer.concat([Buffer.from("größe\n"), Buffer.from("größe", "latin1")]);
  const samples = [little, Buffer.from(little).swap16(), mixed, Buffer.from("a\0")];
  expect(samples.map(decodeAny)).toEqual(["größe", "größe", "größe\ngröße", null]);
});

test("a stream gives the same lines wherever its chunks end", () => {
  const [decode, split] = [streamDecoder(), splitter("\n")];
  const bytes = [...Buffer.from("\uFEFFgröße\n\nend\n")];
  expect(bytes.flatMap((byte) => split(decode(Buffer.of(byte))))).toEqual(["größe", "", "end"]);
  expect(splitter("\n", 3)("a\nlong")).toEqual(["a", "long"]);
});
