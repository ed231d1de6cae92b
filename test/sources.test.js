import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { as, PERSON } from "./support/cli.js";
import { repository, scratchFolder } from "./support/folders.js";
import { openTestStore } from "./support/store.js";

const docs = join(import.meta.dirname, "../docs");

test("a git source leads from a repository with no record to one proposal", async () => {
  const repo = repository({ "a.txt": "a" });
  repo.git("remote", "add", "origin", "../payments.git");
  repo.write({ "a.txt": "b" });
  const headline = `${repo.commit("Charge once").slice(0, 10)} Charge once`;
  const person = as(repo.root, PERSON);
  let last;
  for (const line of ["source add git", "source pull", "state review", "inbox"]) {
    last = await person(...line.split(" "));
    expect(last.exit, line).toBe(0);
  }
  expect(last.items).toMatchObject([{ kind: "state", title: `Commit ${headline}` }]);

  const { person: inProcess } = await openTestStore(repo.root);
  await inProcess("decide", { revision: last.items[0].id, value: "accepted" });
  const { state } = await inProcess("state.show", { id: "project.payments" });
  expect(state).toMatchObject({ type: "project", latest_commit: headline });
});

test("a program is added from the command line, and its failure sets the exit code", async () => {
  const folder = scratchFolder();
  const person = as(folder, PERSON);
  const journal = join(folder, "journal.txt");
  const program = [process.execPath, join(docs, "examples/journal-source.js")];
  await person("source", "add", "journal", journal, "--process", "--", ...program);
  expect(await person("source", "pull")).toMatchObject({
    exit: 1,
    error: { code: "SOURCE_FAILED" },
  });
  writeFileSync(journal, "2026-03-02T09:01:00Z The launch moved\n");
  expect(await person("source", "pull", "journal")).toMatchObject({ exit: 0, created: 1 });
});
