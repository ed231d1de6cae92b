import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { AGENT, as, PERSON, serve } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { openReview } from "../../../test/support/review.js";
import { openTestStore } from "../../../test/support/store.js";

const PAGE_BYTES = 4096;
const viewsIn = (store) => join(store, "views.sqlite");

function straightAt(file, sql) {
  const db = new DatabaseSync(file);
  db.exec(sql);
  db.close();
}

const answersOf = async ({ person }, proposal) => [
  (await person("inbox")).items,
  (await person("search", { text: "remark" })).results,
  (await person("proposal", { id: proposal })).comments,
  (await person("status")).eventSetHash,
];

test("whichever page of the file is overwritten, the answers stay the same", async () => {
  const review = await openReview();
  const { person, proposal, workspace } = review;
  await person("comment", { proposal, message: "A remark" });
  const expected = await answersOf(review, proposal);
  straightAt(viewsIn(workspace.place.store), "PRAGMA wal_checkpoint(TRUNCATE)");
  const whole = join(scratchFolder(), "views.sqlite");
  straightAt(viewsIn(workspace.place.store), `VACUUM INTO '${whole}'`);
  const ledger = (await person("backup", { file: join(scratchFolder(), "ledger.sqlite") })).file;

  for (let start = 0; start < statSync(whole).size; start += PAGE_BYTES) {
    const cwd = scratchFolder();
    const store = join(cwd, ".countersign/data");
    cpSync(ledger, join(store, "ledger.sqlite"));
    writeFileSync(viewsIn(store), readFileSync(whole).fill(0xa5, start, start + PAGE_BYTES));
    const damaged = await openTestStore(cwd);
    expect(await answersOf(damaged, proposal), `page at ${start}`).toEqual(expected);
    await damaged.workspace.close();
  }
}, 60_000);

test.each([
  ["a table is dropped", "DROP TABLE proposals"],
  ["a payload is garbled", "UPDATE events SET payload = '{'"],
])("a write goes through once, and what was erased stays so, when %s", async (_, sql) => {
  const { person, proposal, workspace, read } = await openReview();
  const { commentId } = await person("comment", { proposal, message: "Private" });
  await person("erase", { id: commentId });
  await person("inbox");
  straightAt(viewsIn(workspace.place.store), sql);
  await Promise.all([person("comment", { proposal, message: "Later" }), person("inbox")]);
  expect((await read()).comments.map(({ body }) => body)).toEqual(["[content removed]", "Later"]);
});

test.skipIf(process.platform === "win32")(
  "a running server follows its views being lost",
  async () => {
    const repo = repository({ "a.txt": "a\n" });
    const agent = as(repo.root, AGENT);
    const file = viewsIn(join(repo.root, ".git/countersign"));
    const { origin, token } = await serve(repo.root, { actor: PERSON });
    const inbox = async () => {
      const headers = { authorization: `Bearer ${token}` };
      return (await (await fetch(`${origin}/api/inbox`, { headers })).json()).items.length;
    };
    const mishaps = [
      () => rmSync(file),
      () => writeFileSync(file, ""),
      () => ["", "-wal"].forEach((suffix) => writeFileSync(file + suffix, "x".repeat(90_000))),
    ];
    for (const [index, mishap] of mishaps.entries()) {
      mishap();
      repo.write({ "a.txt": `${index}\n` });
      expect(await agent("propose", "--new", "-m", "Change")).toMatchObject({ exit: 0 });
      expect(await inbox()).toBe(index + 1);
    }
  },
);

test("a rebuild leaves no WAL for its close to fold while readers are locked out", async () => {
  const { workspace, person } = await openReview();
  await person("rebuild");
  expect(statSync(`${viewsIn(workspace.place.store)}-wal`).size).toBe(0);
});
