import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withClock } from "../../../../test/simulation/clock.js";
import { PERSON } from "../../../../test/support/cli.js";
import { scratchFolder } from "../../../../test/support/folders.js";
import { runHere } from "../../../../test/support/in-process.js";
import { arriveLike } from "../../../../test/support/review.js";
import { numbered, openBranch } from "../../../../test/support/rounds.js";
import { openTestStore } from "../../../../test/support/store.js";
import { sealTree } from "../../../store/ledger/content.ts";
import { ALLOWED_SIGNERS, lineFor } from "../../../trust/allowed-signers.ts";
import { readFileList, storeFileList } from "../file-list.ts";

async function openGate() {
  const branch = await openBranch();
  const accept = async (contents, input) => {
    const proposed = await branch.propose(contents, input);
    return { ...proposed, ...(await branch.decide(proposed, "accepted")) };
  };
  const gate = (input) => branch.agent("gate", { range: "main..HEAD", ...input });
  const verdicts = async (input) =>
    (await gate(input)).commits.map(({ covered, by }) => covered && by);
  return { ...branch, accept, gate, verdicts };
}

test("commits stay covered through a rebase, a merge, a squash and a cherry-pick", async () => {
  const { repo, accept, upstream, gate, verdicts } = await openGate();
  await accept({ "a.txt": numbered({ 5: "five" }) });
  repo.commit();
  repo.git("mv", "a.txt", "z.txt");
  await accept({ "z.txt": numbered({ 5: "FIVE" }), "b.txt": "B\n" });
  repo.commit();
  upstream({ "a.txt": numbered({ 20: "theirs" }) });
  repo.git("rebase", "main");
  expect(await verdicts()).toEqual(["revision", "revision"]);
  const first = repo.git("rev-parse", "HEAD~");

  upstream({ "c.txt": "c\n" });
  repo.git("merge", "--no-edit", "main");
  expect(await gate()).toMatchObject({ ok: true, commits: { length: 3 } });
  repo.git("reset", "--soft", "main");
  repo.commit("Squashed");
  expect(await gate()).toMatchObject({ ok: true, commits: [{ revisions: { length: 2 } }] });
  repo.git("reset", "--hard", "main");
  repo.git("cherry-pick", first);
  expect(await verdicts()).toEqual(["revision"]);
});

test("anything but the accepted change fails, whatever the trailer says", async () => {
  const { repo, person, accept, verdicts } = await openGate();
  const change = { "a.txt": numbered({ 5: "five" }), "b.txt": "B\n" };
  const { revisionId, decisionId } = await accept(change);
  const committed = (contents) => {
    repo.git("reset", "--hard", "main");
    repo.write({ ...change, ...contents });
    repo.commit(`Trust me\n\nCountersign-Revision: ${revisionId}`);
    return verdicts();
  };
  for (const tampered of [
    { "a.txt": `${change["a.txt"]}extra\n` },
    { "a.txt": numbered({ 5: "five " }) },
    { "a.txt": numbered({ 6: "five" }) },
    { "b.txt": "b\n" },
    { "extra.txt": "" },
  ]) {
    expect(await committed(tampered), JSON.stringify(tampered)).toEqual([false]);
  }
  const tampered = repo.git("rev-parse", "HEAD");
  expect(await committed({})).toEqual(["revision"]);
  repo.git("replace", tampered, "HEAD");
  expect(await verdicts({ range: `main..${tampered}` })).toEqual([false]);
  await person("decide", { revision: revisionId, value: "rejected", replaces: [decisionId] });
  expect(await verdicts()).toEqual([false]);
});

test("a merge that adds to its parents, or drops the work of one, fails", async () => {
  const { repo, accept, upstream, verdicts } = await openGate();
  await accept({ "b.txt": "B\n" });
  const accepted = repo.commit();
  upstream({ "c.txt": "c\n" });
  repo.git("merge", "--no-commit", "main");
  repo.write({ "c.txt": "slipped in\n" });
  repo.commit();
  expect(await verdicts()).toEqual([false, "revision"]);
  repo.git("reset", "--hard", accepted);
  repo.git("merge", "--no-edit", "--strategy=ours", "main");
  expect(await verdicts()).toEqual([false, "revision"]);
});

test("a revision that shows one text and names another covers nothing", async () => {
  const { repo, workspace, propose, person, verdicts } = await openGate();
  const { revisionId } = await propose({ "b.txt": "harmless\n" });
  repo.write({ "b.txt": "harmful\n" });
  repo.commit();
  const { change } = (await workspace.ledger.findById(revisionId)).payload;
  const [file] = await readFileList(workspace.ledger, change.files);
  const nodes = [];
  const forged = { ...file, after: { ...file.after, oid: repo.git("rev-parse", "HEAD:b.txt") } };
  const files = storeFileList([forged], (node) => nodes[nodes.push(sealTree(node)) - 1].ref);
  await workspace.ledger.log.putContent(nodes);
  const revision = await arriveLike(workspace, revisionId, {
    change: { ...change, files },
    supersedes: [revisionId],
  });
  await person("decide", { revision, value: "accepted" });
  expect(await verdicts()).toEqual([false]);
});

test("a required check must have been observed to pass", async () => {
  const { repo, agent, accept, gate } = await openGate();
  const { proposalId: proposal } = await accept({ "b.txt": "B\n" });
  repo.commit();
  const required = () => gate({ requireChecks: ["test"] });
  await agent("check.report", { proposal, name: "test", exitCode: 0 });
  expect(await required()).toMatchObject({ ok: false, commits: [{ missingChecks: ["test"] }] });
  await agent("check", { proposal, name: "test", command: ["git", "status"] });
  expect((await required()).ok).toBe(true);
  await agent("check", { proposal, name: "test", command: ["git", "no-such-command"] });
  expect((await required()).ok).toBe(false);
});

test("with enrolled keys required, only those enrolled at the range's base count", async () => {
  const { repo, person, accept, verdicts } = await openGate();
  await accept({ "b.txt": "B\n" });
  const { keys } = await person("key.list");
  const enrolment = lineFor(keys.find(({ actor }) => actor === PERSON));
  await accept({ [ALLOWED_SIGNERS]: `${enrolment}\n` });
  repo.commit();
  expect(await verdicts()).toEqual(["revision"]);
  expect(await verdicts({ requireEnrolled: true })).toEqual([false]);
  expect((await person("gate", { requireEnrolled: true })).unknownSigners).toEqual([
    { actor: PERSON, did: keys.find(({ actor }) => actor === PERSON).did, events: 2 },
  ]);

  await accept({ "b.txt": "BB\n" });
  repo.commit();
  expect(await verdicts({ requireEnrolled: true, range: "HEAD~..HEAD" })).toEqual(["revision"]);
});

test("the advice for one stray commit is to propose it alone", async () => {
  const { repo, accept } = await openGate();
  repo.write({ "c.txt": "Nobody read this\n" });
  const stray = repo.commit().slice(0, 7);
  await accept({ "b.txt": "B\n" });
  repo.commit();
  const { stdout } = await runHere(repo.root, ["gate", "main..HEAD"]);
  expect(stdout).toContain(`propose --range ${stray}~..${stray}`);
});

test("where only a key is missing, the advice is to enrol it and not to propose again", async () => {
  const { repo, person, accept } = await openGate();
  const advice = async () =>
    (await runHere(repo.root, ["gate", "main..HEAD", "--require-enrolled"])).stdout;
  await accept({ "b.txt": "B\n" });
  const commit = repo.commit();
  const { did } = (await person("key.list")).keys.find(({ actor }) => actor === PERSON);
  const onlyKey = await advice();
  expect(onlyKey).toContain(`countersign key enroll ${PERSON} ${did}`);
  expect(onlyKey).not.toContain("propose");

  repo.write({ "c.txt": "Nobody read this\n" });
  repo.commit();
  expect(await advice()).toContain("propose --range");
  expect(await person("gate", { range: "main..HEAD", requireEnrolled: true })).toMatchObject({
    ok: false,
    toEnrol: [{ commit, actor: PERSON, did }],
  });
});

test("an erased file is left out of diffs, and neither covers nor explains a commit", async () => {
  const { repo, person, propose, accept, verdicts } = await openGate();
  const first = await propose({ "a.txt": numbered({ 5: "five" }) });
  const proposal = first.proposalId;
  await person("comment", { proposal, message: "Why?", path: "a.txt", line: 5 });
  const { files } = await accept({ "a.txt": numbered({ 5: "five", 6: "secret" }), "b.txt": "B\n" });
  repo.commit();
  await person("erase", { id: files[0].after.content });

  for (const since of [undefined, first.revisionId]) {
    expect((await person("diff", { proposal, since })).patch.match(/^\+\+\+ .*/gm)).toEqual([
      "+++ b/b.txt",
    ]);
  }
  expect((await person("proposal", { id: proposal })).comments).toMatchObject([{ outdated: true }]);
  expect(await verdicts()).toEqual([false]);
  expect((await person("why", { path: "a.txt", line: 6 })).proposals).toEqual([]);
});

test("a file that comes and goes inside a series needs a review of its own", async () => {
  const { repo, accept, gate, verdicts } = await openGate();
  repo.write({ "b.txt": "B\n", "dump.sql": "private\n" });
  const added = repo.commit();
  repo.git("rm", "dump.sql");
  repo.commit();
  await accept({});
  expect((await gate()).commits).toMatchObject([
    { covered: true },
    { covered: false, unseen: ["dump.sql"] },
  ]);
  await accept({}, { range: `${added}~..${added}` });
  expect(await verdicts()).toEqual(["series", "revision"]);
});

test("a line that comes and goes is shown with the revision, or else is not covered", async () => {
  const { repo, person, propose, decide, gate, verdicts } = await openGate();
  const commit = (edits) => {
    repo.write({ "a.txt": numbered(edits) });
    repo.commit();
  };
  commit({ 5: "five", 9: "password" });
  commit({ 5: "five" });
  const { revisionId: revision } = await propose({});
  const drafts = ["-a.txt: line 9", "+a.txt: password"];
  expect((await person("code.files", { revision })).drafts).toEqual(drafts);
  const { patch } = await person("diff", { proposal: revision });
  expect(patch.split("\n").slice(1, 3)).toEqual(drafts.map((line) => `# ${line}`));
  execFileSync("git", ["apply", "--reverse", "--check"], { cwd: repo.root, input: patch });
  await decide({ revisionId: revision }, "accepted");
  expect(await verdicts()).toEqual(["series", "series"]);

  repo.git("reset", "--hard", "main");
  commit({ 5: "five", 9: "another password" });
  commit({ 5: "five" });
  expect((await gate()).commits[1]).toMatchObject({ covered: false, unseen: ["a.txt"] });
  const again = await propose({});
  expect(again.status).toBe("open");
  await decide(again, "accepted");
  expect(await verdicts()).toEqual(["series", "series"]);
});

const FIVE = numbered({ 5: "five" });
test.for([
  [
    "(moved or repeated) line 9",
    FIVE.replace("line 9\n", "").replace("line 20", "line 9\nline 20"),
  ],
  ["(moved or repeated) line 9", numbered({ 5: "five", 9: "line 9\nline 9" })],
  ["(moved or repeated) five", numbered({ 5: "five\nfive" })],
  ["(CRLF line endings)", FIVE.replaceAll("\n", "\r\n")],
  ["(mode 100755)", FIVE, 0o755],
])("a draft that only makes %s needs a review that lists it", async ([listed, text, mode]) => {
  const { repo, person, accept, propose, decide, gate, verdicts } = await openGate();
  const commit = (text, mode = 0o644) => {
    repo.write({ "a.txt": text });
    chmodSync(join(repo.root, "a.txt"), mode);
    repo.commit();
  };
  await accept({ "a.txt": FIVE });
  commit(text, mode);
  commit(FIVE);
  expect((await gate()).commits[1]).toMatchObject({ covered: false, unseen: ["a.txt"] });
  const again = await propose({});
  const { drafts } = await person("code.files", { revision: again.revisionId });
  expect(drafts).toEqual([`+a.txt: ${listed}`]);
  await decide(again, "accepted");
  expect(await verdicts()).toEqual(["series", "series"]);
});

test("a range with its ends swapped does not pass, and an empty ledger is named", async () => {
  const { repo, agent, gate } = await openGate();
  repo.write({ "b.txt": "B\n" });
  repo.commit();
  await expect(gate({ range: "HEAD..main" })).rejects.toThrow("runs backwards");
  const reports = [];
  await agent("gate", {}, { report: (text) => reports.push(text) });
  expect(reports).toEqual([expect.stringContaining("sync --pull")]);
});

test("commits that each make a part of one file's change are all covered", async () => {
  const { repo, accept, upstream, verdicts } = await openGate();
  repo.write({ "a.txt": numbered({ 5: "five" }) });
  repo.commit();
  repo.write({ "a.txt": numbered({ 5: "five", 20: "twenty" }) });
  repo.commit();
  await accept({});
  expect(await verdicts()).toEqual(["series", "series"]);

  upstream({ "a.txt": numbered({ 5: "five" }) });
  repo.git("rebase", "main");
  expect(await verdicts()).toEqual(["revision"]);
});

test("a squash is covered though one revision wrote over another", async () => {
  const { repo, accept, upstream, gate } = await openGate();
  for (const word of ["one", "two", "three"]) {
    await accept({ "a.txt": numbered({ 5: word }) });
    repo.commit();
  }
  upstream({ "a.txt": numbered({ 20: "theirs" }) });
  repo.git("rebase", "main");
  repo.git("reset", "--soft", "main");
  repo.commit("Squashed");
  expect(await gate()).toMatchObject({ ok: true, commits: [{ revisions: { length: 3 } }] });
});

test("a check that fails after the clock stepped back fails in a fresh clone too", async () => {
  const { repo, agent, person, accept } = await openGate();
  const { proposalId: proposal } = await accept({ "b.txt": "B\n" });
  repo.commit();
  const [clone, remote] = [scratchFolder(), scratchFolder()];
  repo.git("clone", "--branch", "work", ".", clone);
  const fresh = await openTestStore(clone);
  const input = { range: "HEAD~..HEAD", requireChecks: ["test"] };

  await withClock(async (jump) => {
    for (const [word, ok] of [
      ["status", true],
      ["no-such-command", false],
      ["status", true],
    ]) {
      jump(-3_600_000);
      await agent("check", { proposal, name: "test", command: ["git", word] });
      await person("sync", { remote });
      await fresh.person("sync", { remote, pull: true });
      expect([await person("gate", input), await fresh.person("gate", input)]).toMatchObject([
        { ok },
        { ok },
      ]);
    }
  });
});

test("a check counts by what it follows, whatever its time or order of arrival", async () => {
  const { repo, agent, person, workspace, accept, gate } = await openGate();
  const { proposalId: proposal } = await accept({ "b.txt": "B\n" });
  repo.commit();
  const run = (word) => agent("check", { proposal, name: "test", command: ["git", word] });
  const passes = async () => {
    const { ok } = await gate({ requireChecks: ["test"] });
    const { items } = await person("inbox", { all: true });
    expect(items[0].checks.failed).toBe(ok ? 0 : 1);
    return ok;
  };
  const passed = await run("status");
  await run("no-such-command");
  // A pass that never heard of the failure, as the first release stored them, arrives last.
  await arriveLike(workspace, passed.checkId, { follows: undefined });
  expect(await passes()).toBe(false);
  await agent("check.report", { proposal, name: "test", exitCode: 0 });
  expect((await gate({ requireChecks: ["test"] })).ok).toBe(false);
  await run("status");
  expect(await passes()).toBe(true);
});
