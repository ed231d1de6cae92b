import { expect, onTestFinished, test } from "vitest";
import { SpillingMap } from "./spilling-map.ts";

test("it answers as a Map does, also past what it keeps in memory", () => {
  const [map, model] = [new SpillingMap(), new Map()];
  onTestFinished(() => map.close());
  for (let n = 0; n < 30_000; n++) {
    const [key, value] = [`größe "${n % 25_000}"`, n % 7 ? String(n % 1_000) : ""];
    for (const each of [map, model]) each.set(key, value);
  }
  const some = [...model.keys()].filter((_, n) => n % 499 === 0);
  expect(some.map((key) => map.get(key))).toEqual(some.map((key) => model.get(key)));
  expect([map.has('größe "7000"'), map.has("other")]).toEqual([true, false]);

  const lines = (entries, word) => Array.from(entries, word);
  const [byKey, byValue] = [
    ([key, value]) => `${key}\t${value}`,
    ([key, value]) => `${value}\t${key}`,
  ];
  expect(lines(map.sortedBy("key"), byKey).join()).toBe(lines(model, byKey).sort().join());
  expect(lines(map.sortedBy("value"), byValue).join()).toBe(lines(model, byValue).sort().join());
});
