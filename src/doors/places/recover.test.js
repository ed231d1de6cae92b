import {
  copyFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT, PERSON } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { asHere } from "../../../test/support/in-process.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { Database } from "../../base/sqlite/database.ts";
import { releaseClosedDatabases } from "../../base/sqlite/release.ts";

/** A closed store of two events, with a backup of both and one of the first. */
async function storeWithBackups(...first) {
  const { root } = repository({ "a.txt": "a\n" });
  const run = asHere(root, PERSON);
  if (first.length > 0) await run(...first);
  const [earlier, backup] = ["earlier", "backup"].map((name) => join(scratchFolder(), name));
  for (const file of [earlier, backup]) {
    await asHere(root, AGENT)("remember", `Made before ${file.slice(-6)}`);
    await run("backup", file);
  }
  const { store } = await run("status");
  await releaseClosedDatabases();
  return { root, run, store, ledger: join(store, "ledger.sqlite"), earlier, backup };
}

const codesOf = ({ error, problems }) => (error ? [error] : problems).map(({ code }) => code);

function eventsInViews(store) {
  const db = Database.openToRead(join(store, "views.sqlite"));
  const { length } = db.all("SELECT id FROM events");
  db.close();
  return length;
}

const LOSSES = [
  ["deleted", "LEDGER_LOST", 0, ({ ledger }) => rmSync(ledger)],
  ["emptied", "LEDGER_LOST", 0, ({ ledger }) => truncateSync(ledger)],
  [
    "cut short",
    "STORE_CORRUPT",
    0,
    ({ ledger }) => truncateSync(ledger, statSync(ledger).size / 2),
  ],
  ["put back to an earlier copy", "LEDGER_LOST", 1, (s) => copyFileSync(s.earlier, s.ledger)],
];

test.for(LOSSES)(
  "a ledger that was %s is reported until it is restored",
  async ([, code, , lose]) => {
    const made = await storeWithBackups();
    const { run, root, store, backup } = made;
    lose(made);
    for (const command of [
      "status",
      "verify",
      "doctor",
      "inbox",
      "rebuild",
      "remember x",
      "checkpoint",
      "backup b",
      "store link lost --retire-source",
    ]) {
      const result = await run(...command.split(" "));
      expect(result.exit, command).not.toBe(0);
      if (!command.includes("link")) expect(codesOf(result), command).toEqual([code]);
    }
    writeFileSync(
      join(root, "junk"),
      "Not a database, though long enough for a header. ".repeat(9),
    );
    expect((await run("restore", "junk")).exit).not.toBe(0);
    expect(codesOf(await asHere(root, AGENT)("restore", backup))).toEqual(["PERSON_REQUIRED"]);
    expect(eventsInViews(store)).toBe(2);

    expect(await run("restore", backup)).toMatchObject({ exit: 0, eventCount: 2 });
    expect(await run("verify")).toMatchObject({ ok: true, eventCount: 2 });
    expect((await run("inbox")).items).toHaveLength(2);
  },
);

test.for(LOSSES)("or, once %s, until a person starts afresh", async ([, , left, lose]) => {
  const made = await storeWithBackups();
  const { run, root } = made;
  expect(codesOf(await run("restore", "--afresh"))).toEqual(["INVALID_INPUT"]);
  await releaseClosedDatabases();
  lose(made);
  expect(codesOf(await asHere(root, AGENT)("restore", "--afresh"))).toEqual(["PERSON_REQUIRED"]);
  expect(await run("restore", "--afresh")).toMatchObject({ exit: 0, eventCount: left });
  expect(await run("doctor")).toMatchObject({ ok: true });
  expect((await run("inbox")).items).toHaveLength(left);
});

test("a running process reports the loss too, and the write-ahead log is kept", async () => {
  const { workspace, cwd, agent } = await openTestStore();
  const { store } = workspace.place;
  await agent("remember", { text: "Only in the write-ahead log" });
  rmSync(join(store, "ledger.sqlite"));
  expect(await refusal(agent("remember", { text: "More" }))).toBe("LEDGER_LOST");
  expect(await refusal(openTestStore(cwd))).toBe("LEDGER_LOST");
  expect(readdirSync(store)).not.toContain("ledger.sqlite");
  const { replaced } = await asHere(cwd, PERSON)("restore", "--afresh");
  expect(readFileSync(replaced, "latin1")).toContain("Only in the write-ahead log");
});

test("a family's lost ledger is restored in the family", async () => {
  const { run, store, ledger, backup } = await storeWithBackups("store", "link", "restored");
  rmSync(ledger);
  expect(codesOf(await run("status"))).toEqual(["LEDGER_LOST"]);
  await run("restore", backup);
  expect(await run("status")).toMatchObject({ store, eventCount: 2 });
});

test("a moved store that is not there is an error, never a new store", async () => {
  const { run, store } = await storeWithBackups("store", "move", scratchFolder());
  rmSync(store, { recursive: true });
  expect(codesOf(await run("status"))).toEqual(["STORE_MISSING"]);
  await run("store", "unlink");
  expect(await run("status")).toMatchObject({ eventCount: 0 });
});

test("an interrupted restore is reported until it is run again", async () => {
  const { run, store, earlier } = await storeWithBackups();
  writeFileSync(join(store, "last-restore"), "");
  for (const command of ["status", "doctor"])
    expect(codesOf(await run(command))).toEqual(["RESTORE_UNFINISHED"]);
  expect(await run("restore", earlier)).toMatchObject({ replaced: expect.stringMatching(/bak$/) });
  expect(await run("verify")).toMatchObject({ ok: true, eventCount: 1 });
});
