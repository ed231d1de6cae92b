import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { as } from "../../../test/support/cli.js";
import { scratchFolder } from "../../../test/support/folders.js";
import { openFactReview } from "../../../test/support/replicas.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

test("a backup taken while another process writes restores whole", async () => {
  const { cwd, person, proposal } = await openFactReview();
  const file = join(scratchFolder(), "new folder", "ledger.backup");
  const backingUp = as(cwd)("backup", file);
  let isDone = false;
  void backingUp.finally(() => (isDone = true));
  for (let n = 0; !isDone && n < 2_000; n++)
    await person("comment", { proposal, message: `Remark ${n}` });
  const { eventCount, eventSetHash } = await backingUp;

  const restored = await openTestStore();
  expect(await restored.person("restore", { file })).toMatchObject({ replaced: null });
  expect(await restored.person("status")).toMatchObject({ eventCount, eventSetHash });
  expect((await restored.person("proposal", { id: proposal })).comments).toHaveLength(
    eventCount - 1,
  );
  expect(await refusal(person("backup", { file }))).toBe("ALREADY_EXISTS");
});

test("a store with events is replaced only when asked, and then kept", async () => {
  const { person, read, proposal } = await openFactReview();
  const file = join(scratchFolder(), "backup");
  await person("backup", { file });
  await person("comment", { proposal, message: "Since" });
  expect(await refusal(person("restore", { file }))).toBe("STORE_NOT_EMPTY");

  const { replaced } = await person("restore", { file, replace: true });
  expect((await read()).comments).toEqual([]);
  await person("restore", { file: replaced, replace: true });
  expect((await read()).comments).toMatchObject([{ body: "Since" }]);
});

test.each([
  [
    "VERIFY_FAILED",
    (bytes) => Buffer.from(bytes.toString("latin1").replaceAll("Count on", "Count up"), "latin1"),
  ],
  [
    "STORE_CORRUPT",
    () => "not a database, but long enough to be taken for the start of one ".repeat(9),
  ],
  ["VERIFY_FAILED", () => ""],
])("a damaged backup is refused with %s, and nothing changes", async (code, damage) => {
  const { person } = await openFactReview();
  const file = join(scratchFolder(), "backup");
  const { eventSetHash } = await person("backup", { file });
  writeFileSync(file, damage(readFileSync(file)));
  expect(await refusal(person("restore", { file, replace: true }))).toBe(code);
  expect(await person("verify")).toMatchObject({ ok: true, eventSetHash });
});
