import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { bareRepository } from "../../../test/support/replicas.js";
import { openRunStore } from "../../../test/support/runs.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { reach } from "../ledger/reach.ts";
import { withoutLocalPaths } from "./local-paths.ts";

test("a known folder is shortened only where it starts a path", () => {
  const place = { root: "/srv/app", store: "/srv/app/.git/countersign" };
  const text = "at /srv/app/a.js, \x1b[31m/srv/app: /srv/apple /v1/srv/app /srv/app.js";
  expect(withoutLocalPaths(place, text)).toBe(
    "at ./a.js, \x1b[31m.: /srv/apple /v1/srv/app /srv/app.js",
  );
});

test("after every kind of work, the ledger holds no absolute path of this machine", async () => {
  const repo = repository({ "a.js": "// one\ntwo\n", "notes/plan.md": "# Plan\n" });
  const { workspace, person, agent, run } = await openRunStore(repo.root);
  const outside = join(scratchFolder(), "outside.md");
  writeFileSync(outside, "# Outside\n");

  const { proposalId: fact } = await agent("remember", {
    text: "Two comes second",
    cite: [`${join(repo.root, "a.js")}:2`],
    paths: [join(repo.root, "notes")],
  });
  await person("decide", { revision: fact, value: "accepted" });
  repo.write({ "a.js": "// one\nthrow new Error(process.env.HOME)\n" });
  const [stale] = (await person("inbox")).items;
  await person("decide", { revision: stale.id, value: "accepted" });

  const script = join(repo.root, "a.js");
  const { proposalId: proposal } = await agent("propose", { paths: [script] });
  await agent("check", { proposal, command: [process.execPath, script] });
  await agent("check.report", { proposal, name: "ci", exitCode: 1, output: `at ${script}:2` });
  await person("comment", { proposal, message: "Why?", path: script, line: 2 });
  await person("decide", { revision: proposal, value: "accepted" });
  await person("land", { proposal });

  const { documentId: document } = await person("doc.import", { path: outside });
  writeFileSync(outside, "# Outside\nMore\n");
  await agent("doc.import", { path: outside });
  expect(await refusal(person("doc.export", { document }))).toBe("INVALID_INPUT");
  await person("doc.export", { document, path: outside, force: true });

  await person("runner.add", { name: "x", kind: "command", command: [process.execPath, script] });
  expect(await run("x")).toMatchObject({ status: "failed" });
  await person("source.add", { module: "files", place: join(repo.root, "notes") });
  await person("source.add", { module: "git", place: repo.root });
  await person("source.pull");
  await agent("context", { paths: [script] });
  await person("backup", { file: join(scratchFolder(), "copy.sqlite") });

  const other = await openTestStore();
  for (const remote of [join(scratchFolder(), "shared"), bareRepository()]) {
    await other.agent("remember", { text: `Fact ${remote.length}` });
    await other.person("sync", { remote });
    await person("sync", { remote });
  }

  const { ledger } = workspace;
  const stored = [];
  for (const entry of await ledger.log.read(0, 1000)) {
    stored.push(JSON.stringify(entry));
    for await (const { ref } of reach(
      ledger,
      (await ledger.findById(entry.id)).payload,
      new Set(),
    )) {
      stored.push(await ledger.text(ref));
    }
  }
  expect(stored.join()).toContain("at ./a.js:2");
  for (const folder of [process.env.TEST_SANDBOX, dirname(process.execPath)]) {
    expect(stored.filter((text) => text.includes(folder))).toEqual([]);
  }
});
