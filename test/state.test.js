import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT, as, PERSON, run } from "./support/cli.js";
import { repository } from "./support/folders.js";
import { ACCEPT_ALL, fork, openStateStore, output, patch, record } from "./support/state.js";

const RACERS = ["a", "b", "c"];

function saved(cwd, name, text) {
  writeFileSync(join(cwd, name), text);
  return name;
}

test("racing commits lose no update: one wins, and the others are told", async () => {
  const { cwd, packetFor, read } = await openStateStore(ACCEPT_ALL);
  for (const name of RACERS) await packetFor(name, { records: ["picture"] });
  const results = await Promise.all(
    RACERS.map((name) => {
      const state_proposals = ["launch", "picture"].map((id) =>
        patch({ status: name }, { target_state_object_id: id, evidence_refs: [`ref:${name}`] }),
      );
      return as(cwd, AGENT)(
        "state",
        "commit",
        saved(cwd, `${name}.json`, JSON.stringify(output(name, { state_proposals }))),
      );
    }),
  );
  const outcomes = results.map(({ status, error }) => status ?? error.code);
  expect(outcomes.toSorted()).toEqual(["STALE_BASE", "STALE_BASE", "accepted"]);
  const winner = RACERS[outcomes.indexOf("accepted")];
  expect([(await read("launch")).status, (await read("picture")).status]).toEqual([winner, winner]);
});

test("one output sent by racing processes is committed once", async () => {
  const { cwd, packetFor, person } = await openStateStore();
  await packetFor("late");
  const file = saved(
    cwd,
    "late.json",
    JSON.stringify(output("late", { state_proposals: [patch({ status: "late" })] })),
  );
  const results = await Promise.all(RACERS.map(() => as(cwd, AGENT)("state", "commit", file)));
  const { items } = await person("inbox");
  expect(items).toHaveLength(1);
  expect(results.map(({ proposalId }) => proposalId)).toEqual(RACERS.map(() => items[0].id));
});

test("--set reads each value as its field needs it", async () => {
  const { cwd, decide, read } = await openStateStore();
  const set = ["status=404", "goals=Ship, then rest", "seats=12", "release=1.10", "note=a=b"];
  await decide(
    await as(cwd, AGENT)("state", "propose", "launch", "--set", ...set, "--add", "blockers=7"),
  );
  expect(await read("launch")).toMatchObject({
    status: "404",
    goals: ["Ship, then rest"],
    seats: 12,
    release: "1.10",
    note: "a=b",
    blockers: ["7"],
  });
});

test("an import takes files as Windows saves them, and names the line and field of a fault", async () => {
  const { cwd, read } = await openStateStore();
  const load = (...records) =>
    as(cwd, PERSON)(
      "state",
      "import",
      saved(
        cwd,
        "in.jsonl",
        `\uFEFF${records.map((each) => JSON.stringify(each)).join("\r\n")}\r\n`,
      ),
    );
  expect((await load(record("a"), record("b", { as_of: "yesterday" }))).error.message).toMatch(
    /^in.jsonl, line 2: as_of: must be a time/,
  );
  expect((await load(record("a"), record("b"))).items).toMatchObject([
    { created: true },
    { created: true },
  ]);
  expect(await read("b")).toEqual(record("b"));
});

test("the command that `state heads` offers settles competing versions", async () => {
  const { cwd, workspace, person, read } = await openStateStore();
  const { versionId } = await person("state.show", { id: "launch" });
  for (const status of ["late", "done"])
    await fork(workspace, "record:launch", versionId, record("launch", { status }));
  const { stdout } = await run(cwd, ["state", "heads", "launch"]);
  expect(stdout).toMatch(/status\s+- late\s+\+ done/);
  expect(stdout).toContain("Next: countersign state resolve launch --take <path>=<side>");
  await as(cwd, PERSON)(.../To keep one whole: `(.*)`/.exec(stdout)[1].split(" "));
  expect((await read("launch")).status).toBe("late");
  expect((await person("state.heads", { id: "launch" })).heads).toHaveLength(1);
});

test("a fact's citations are shown as the code that they quote", async () => {
  const { root } = repository({ "pay.js": "exports.TRIES = 3;\n" });
  const { proposalId } = await as(root, AGENT)("remember", "Three tries", "--cite", "pay.js:1");
  const { stdout } = await run(root, ["state", "changes", proposalId]);
  expect(stdout).toContain("citations\n    + pay.js:1\n    + exports.TRIES = 3;\n");
});

test("`state show` lists a record's fields, each line of one in its column", async () => {
  const { root } = repository({ "pay.js": "exports.TRIES = 3;\n" });
  const proposed = await as(root, AGENT)("remember", "Three tries", "--cite", "pay.js:1");
  await as(root, PERSON)("accept", proposed.proposalId);
  const { items } = await as(root, PERSON)("state", "list", "--collection", "memory");
  const { stdout } = await run(root, ["state", "show", items[0].id]);
  expect(stdout).toMatch(/^  citations +pay\.js:1\n +exports\.TRIES = 3;$/m);
});
