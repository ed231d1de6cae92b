import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../../test/support/folders.js";
import { runHere } from "../../../../test/support/in-process.js";
import { arriveLike } from "../../../../test/support/review.js";
import { numbered, openBranch } from "../../../../test/support/rounds.js";
import { openTestStore, refusal } from "../../../../test/support/store.js";

const START = { "a.txt": numbered() };
const EDIT = { "a.txt": numbered({ 5: "five" }) };

async function openLanding() {
  const branch = await openBranch();
  const { agent, person, propose, decide } = branch;
  const accept = async (contents, input) => {
    const proposed = await propose(contents, input);
    await decide(proposed, "accepted");
    return proposed;
  };
  const land = ({ revisionId }) => agent("land", { proposal: revisionId });
  const ship = async (contents) => {
    const proposed = await accept(contents);
    await land(proposed);
    return proposed;
  };
  const covered = async (range) => (await agent("gate", { range })).commits.map((c) => c.covered);
  const status = async ({ proposalId }) =>
    (await person("wait", { proposal: proposalId, timeout: 0 })).status;
  return { ...branch, accept, land, ship, covered, status };
}

test("waiting on a proposal that landed and was undone does not pass for an acceptance", async () => {
  const { repo, agent, ship } = await openLanding();
  const { proposalId: proposal } = await ship(EDIT);
  expect((await runHere(repo.root, ["wait", proposal])).exitCode).toBe(0);
  await ship(START);
  const { stdout, exitCode } = await runHere(repo.root, ["wait", proposal]);
  expect([stdout, exitCode]).toEqual([expect.stringContaining("needs a new review"), 3]);
  expect(await agent("feedback", { proposal, timeout: 0 })).toMatchObject({ spent: true });
  expect(await agent("show", { id: proposal })).toMatchObject({ spent: true });
});

test("a change that landed and was undone needs a new review, which survives a rebase", async () => {
  const { repo, person, agent, propose, decide, upstream, land, ship, covered, status } =
    await openLanding();
  const first = await ship(EDIT);
  await ship(START);
  const again = await propose(EDIT);
  expect(again).toMatchObject({ unchanged: false, status: "open" });
  expect((await person("inbox")).items).toMatchObject([{ id: again.proposalId }]);
  expect(await status(again)).toBe("open");
  expect(await refusal(land(first))).toBe("ACCEPTANCE_SPENT");

  repo.commit();
  expect(await refusal(land(first))).toBe("ACCEPTANCE_SPENT");
  expect((await agent("gate")).commits).toMatchObject([
    { covered: false, spent: [first.proposalId] },
    { covered: true },
    { covered: true },
  ]);
  expect(await covered("HEAD~..HEAD")).toEqual([false]);

  await decide(again, "accepted");
  expect(await covered()).toEqual([true, true, true]);
  upstream({ "a.txt": numbered({ 20: "theirs" }) });
  repo.git("rebase", "main");
  expect(await covered()).toEqual([true, true, true]);

  repo.git("revert", "--no-edit", "HEAD");
  repo.git("revert", "--no-edit", "HEAD");
  expect((await covered()).slice(0, 2)).toEqual([false, false]);
});

test("an acceptance that was spent long ago lends nothing to a rebased branch", async () => {
  const { repo, upstream, ship, covered } = await openLanding();
  await ship(EDIT);
  await ship(START);
  repo.git("branch", "--force", "main");
  await ship({ "b.txt": "B\n" });
  await ship(EDIT);
  await ship(START);
  repo.write(EDIT);
  repo.commit();
  upstream({ "c.txt": "c\n" });
  repo.git("rebase", "main");
  expect(await covered()).toEqual([false, true, true, true]);
});

test("an acceptance is spent also when it landed in a squash, or added or deleted a file", async () => {
  const { repo, accept, covered } = await openLanding();
  for (const make of [
    () => repo.write(EDIT),
    () => repo.write({ "new.txt": "new\n" }),
    () => rmSync(join(repo.root, "b.txt")),
  ]) {
    make();
    await accept({});
    repo.write({ "other.txt": `${repo.git("rev-parse", "HEAD")}\n` });
    repo.commit("With other work");
    repo.git("revert", "--no-edit", "HEAD");
    make();
    repo.commit("Again");
    expect(await covered("HEAD~..HEAD")).toEqual([false]);
  }
});

test("an acceptance stays spent however often its file changes afterwards", async () => {
  const { repo, ship, covered } = await openLanding();
  await ship(EDIT);
  const commits = Array.from({ length: 102 }, (_, index) => {
    const text = numbered({ 25: `edit ${index}` });
    const commit = "commit refs/heads/work\ncommitter A <a@example.com> 0 +0000\ndata 0\n";
    return `${commit}${index ? "" : "from refs/heads/work^0\n"}M 644 inline a.txt\ndata ${text.length}\n${text}\n`;
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.root, input: commits.join("") });
  repo.write({ "a.txt": numbered({ 5: "five", 25: "edit 101" }) });
  repo.commit();
  expect(await covered("HEAD~..HEAD")).toEqual([false]);
});

test("a branch from before the landing cannot bring back what its target undid", async () => {
  const { repo, accept, propose, upstream, covered } = await openLanding();
  await accept(EDIT);
  repo.commit();
  upstream(EDIT);
  expect(await covered()).toEqual([true]);
  upstream(START);
  expect([await covered(), await covered("main...HEAD")]).toEqual([[false], [false]]);
  repo.git("merge", "--no-edit", "main");
  expect(await covered("main..HEAD")).toContain(false);
  expect(await propose({})).toMatchObject({ unchanged: false });
});

test("the merge of a branch that never had a line does not undo its removal", async () => {
  const { repo, ship, upstream, covered } = await openLanding();
  repo.git("switch", "--create", "old");
  repo.write({ "a.txt": numbered({ 25: "old work" }) });
  repo.commit();
  upstream({ "a.txt": numbered({ 5: "line 5\nextra" }) });
  repo.git("rebase", "main");
  await ship(START);
  repo.git("switch", "main");
  repo.git("merge", "--no-edit", "old");
  repo.git("switch", "work");
  repo.git("rebase", "main");
  expect(await covered()).toEqual([true]);
});

test("rejecting a copy, also a rebased one, rejects the acceptance that has not landed", async () => {
  const { repo, accept, propose, decide, upstream, land, covered, status } = await openLanding();
  const first = await accept(EDIT);
  repo.git("restore", ".");
  upstream({ "a.txt": numbered({ 20: "theirs" }) });
  repo.git("rebase", "main");
  const copy = await propose({ "a.txt": numbered({ 5: "five", 20: "theirs" }) });
  await decide(copy, "rejected", "On second thoughts");
  expect(await status(first)).toBe("rejected");
  expect(await refusal(land(first))).toBe("NOT_ACCEPTED");
  repo.commit();
  expect(await covered()).toEqual([false]);

  await decide(first, "accepted");
  expect(await covered()).toEqual([true]);
});

test("commits made before the review have not landed, so a copy's rejection reaches them", async () => {
  const { repo, accept, propose, decide, covered } = await openLanding();
  repo.write(EDIT);
  repo.commit();
  await accept({});
  await decide(await propose({}, { new: true }), "rejected");
  expect(await covered()).toEqual([false]);
});

test("rejecting a copy of only the uncommitted part withdraws the whole", async () => {
  const { repo, accept, propose, decide, covered } = await openLanding();
  await propose(EDIT);
  repo.commit();
  await accept({ "a.txt": numbered({ 5: "five", 20: "twenty" }) });
  await decide(await propose({}, { new: true }), "rejected");
  repo.commit();
  expect(await covered()).toEqual([false, false]);
});

test("rejecting a later round withdraws an accepted one, unless that has landed", async () => {
  for (const lands of [false, true]) {
    const { repo, accept, propose, decide, land, covered } = await openLanding();
    const first = await accept(EDIT);
    if (lands) await land(first);
    await decide(await propose({ "b.txt": "B\n" }, { revises: first.proposalId }), "rejected");
    repo.git("restore", "b.txt");
    if (!lands) repo.commit();
    expect(await covered()).toEqual([lands]);
  }
});

test("rejecting a repeat leaves the first landing covered", async () => {
  const { repo, propose, decide, ship, covered } = await openLanding();
  await ship(EDIT);
  await ship(START);
  await decide(await propose(EDIT, { new: true }), "rejected");
  repo.commit();
  expect(await covered()).toEqual([false, true, true]);
});

test("a rejection stops an accepted copy that syncs in later, until a person decides again", async () => {
  const { repo, person, accept, decide, land, covered } = await openLanding();
  const [clone, remote] = [scratchFolder(), scratchFolder()];
  repo.git("clone", "--branch", "work", ".", clone);
  const other = await openTestStore(clone);
  writeFileSync(join(clone, "a.txt"), EDIT["a.txt"]);
  const revision = (await other.agent("propose")).revisionId;
  const { decisionId } = await other.person("decide", { revision, value: "rejected" });
  const first = await accept(EDIT);
  const sync = async () => {
    for (const side of [person, other.person, person]) await side("sync", { remote });
  };
  await sync();

  expect(await refusal(land(first))).toBe("NOT_ACCEPTED");
  expect((await runHere(repo.root, ["wait", first.proposalId])).exitCode).toBe(3);
  repo.commit();
  const there = async () =>
    (await other.person("gate", { range: "main..HEAD" }, { cwd: repo.root })).commits;
  expect(await there()).toMatchObject([{ covered: false, objections: [decisionId] }]);
  const { stdout, exitCode } = await runHere(repo.root, ["gate"]);
  expect([stdout, exitCode]).toEqual([expect.stringContaining(decisionId.slice(0, 10)), 1]);

  await decide(first, "accepted");
  await sync();
  expect([await covered(), await there()]).toMatchObject([[true], [{ covered: true }]]);
});

/** The first release stored the rejection alone, with nothing of the acceptances that it knew. */
async function rejectAsFirstRelease({ workspace, decide }, proposed) {
  const { decisionId } = await decide(proposed, "needs_changes");
  await arriveLike(workspace, decisionId, { value: "rejected", replaces: [decisionId] });
}

test.for(["a copy", "a later round"])(
  "the first release's rejection of %s withdraws cover, and sends the change to review again",
  async (which) => {
    const landing = await openLanding();
    const { repo, accept, propose, decide, covered } = landing;
    const { proposalId: revises } = await accept(EDIT);
    const rejected =
      which === "a copy" ? propose({}, { new: true }) : propose({ "b.txt": "B\n" }, { revises });
    await rejectAsFirstRelease(landing, await rejected);
    repo.git("restore", "b.txt");
    repo.commit();
    expect(await covered()).toEqual([false]);
    await decide(await propose({}, { revises }), "accepted");
    expect(await covered()).toEqual([true]);
  },
);

test("the first release's rejection of a repeat leaves the first landing covered", async () => {
  const landing = await openLanding();
  const { repo, propose, ship, covered } = landing;
  await ship(EDIT);
  await ship(START);
  await rejectAsFirstRelease(landing, await propose(EDIT, { new: true }));
  repo.commit();
  expect(await covered()).toEqual([false, true, true]);
});
