import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratchFolder } from "../../../../test/support/folders.js";
import { pollUntil } from "./poll.ts";

afterEach(() => vi.useRealTimers());

test("a write to the WAL has the question asked again with no timer running out", async () => {
  const file = join(scratchFolder(), "ledger.sqlite");
  appendFileSync(`${file}-wal`, "");
  let asked = 0;
  await pollUntil(file, async () => {
    if (++asked === 2) {
      vi.useFakeTimers({ toFake: ["setTimeout"] });
      setImmediate(() => appendFileSync(`${file}-wal`, "frame"));
    }
    return asked === 3;
  });
  expect(asked).toBe(3);
});

test("where nothing can be watched, it goes on asking", async () => {
  let asked = 0;
  await pollUntil(join(scratchFolder(), "absent"), async () => ++asked === 4);
  expect(asked).toBe(4);
});
