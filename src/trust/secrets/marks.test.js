import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mayHoldSecret } from "./marks.ts";

/** A rule that read its text in another way than `matchAll` would throw here. */
function patternsOf(rule) {
  const patterns = [];
  const content = { matchAll: (pattern) => patterns.push(pattern) && [] };
  rule.create({ createTranslator() {} }, { enableIDScanRule: true }).file({ content, ext: "" });
  return patterns;
}

/** Matches of a pattern, in any letter case that it allows. */
function matchesOf(pattern) {
  const plain = pattern.source.replace(/\(\?<?![^)]*\)|\\b/g, "").replace(/\(\?<\w+>/g, "(");
  const texts = fc.stringMatching(new RegExp(`^(?:${plain})$`), { size: "small" });
  const samples = fc.sample(pattern.ignoreCase ? fc.mixedCase(texts) : texts, { seed: 1 });
  return samples.flatMap((text) => [...text.matchAll(pattern)]);
}

test("whatever any rule could report has a mark", () => {
  const scanning = rules.filter(({ meta }) => !meta.id.endsWith("filter-comments"));
  // An account number is no finding, nor is an address without a password.
  const patterns = scanning.flatMap(patternsOf).filter(({ source }) => !source.includes("ACCOUNT"));
  expect(patterns.length).toBeGreaterThan(30);
  for (const pattern of patterns) {
    const texts = matchesOf(pattern)
      .filter(({ groups = {} }) => !("password" in groups) || groups.password)
      .map(([text]) => text);
    expect(texts.length, String(pattern)).toBeGreaterThan(10);
    expect(texts.filter((text) => !mayHoldSecret(text))).toEqual([]);
  }
});

test("ordinary code and prose have none", () => {
  const text = "const npm_config = await fetch('https://example.com/@scope'); // me@example.com";
  expect(mayHoldSecret(text)).toBe(false);
});
