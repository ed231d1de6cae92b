import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { patchedTreeId, workingTreeId } from "../../../test/support/capture.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { runHere } from "../../../test/support/in-process.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

async function edited() {
  const repo = repository({ "src/a.txt": "one\n", "old.txt": "old\n" });
  repo.write({ "src/a.txt": "one\ntwo\n" });
  return { repo, ...(await openTestStore(repo.root)) };
}

const pathsOf = ({ files }) => files.map(({ path }) => path);

test("the same change twice is one revision, and further edits revise it", async () => {
  const { repo, agent } = await edited();
  const [first, twin] = await Promise.all([agent("propose"), agent("propose")]);
  expect(first).toMatchObject({ title: "Change src/a.txt", files: [{ status: "modified" }] });
  expect(twin.revisionId).toBe(first.revisionId);

  repo.commit();
  expect(await agent("propose")).toMatchObject({ revisionId: first.revisionId, unchanged: true });
  repo.write({ "b.txt": "b\n" });
  const second = await agent("propose");
  expect(second).toMatchObject({ proposalId: first.proposalId, revisionNumber: 2 });
  expect(pathsOf(second)).toEqual(["b.txt", "src/a.txt"]);
  expect(pathsOf(await agent("code.files", { revision: first.revisionId }))).toEqual(["src/a.txt"]);
});

test("another actor, branch or worktree, --new or a decision starts another proposal", async () => {
  const { repo, agent, person } = await edited();
  const seen = new Set();
  const expectNew = async (who, input, caller) => {
    repo.write({ [`file-${seen.size}`]: "x" });
    const proposed = await who("propose", input, caller);
    expect(seen).not.toContain(proposed.proposalId);
    seen.add(proposed.proposalId);
    return proposed;
  };
  const first = await expectNew(agent);
  await expectNew(person);
  await person("decide", { revision: first.revisionId, value: "accepted" });
  await expectNew(agent);
  await expectNew(agent, { new: true });
  repo.git("switch", "--create", "other");
  await expectNew(agent);
  repo.commit();
  const cwd = join(scratchFolder(), "linked");
  repo.git("worktree", "add", "--force", cwd, "other");
  writeFileSync(join(cwd, "linked"), "x");
  await expectNew(agent, {}, { cwd });

  repo.write({ last: "x" });
  const revised = await agent("propose", { revises: first.proposalId });
  expect(revised).toMatchObject({ proposalId: first.proposalId, revisionNumber: 2 });
});

test("an agent cannot revise another's proposal, and a person can", async () => {
  const { repo, as, agent, person } = await edited();
  const { proposalId: revises } = await agent("propose");
  repo.write({ other: "x" });
  expect(await refusal(as("agent:other")("propose", { revises }))).toBe("PERSON_REQUIRED");
  expect(await person("propose", { revises })).toMatchObject({ revisionNumber: 2 });
});

test("a range has its own lane: an amended commit revises it, the next commit does not", async () => {
  const { repo, agent } = await edited();
  const working = await agent("propose");
  repo.write({ b: "1" });
  repo.commit("Add a second line");
  const range = { range: "HEAD~..HEAD" };
  const first = await agent("propose", range);
  expect(first.title).toBe("Add a second line");
  expect(first.proposalId).not.toBe(working.proposalId);

  repo.write({ b: "2" });
  repo.git("commit", "--all", "--amend", "--no-edit");
  expect((await agent("propose", range)).proposalId).toBe(first.proposalId);
  repo.write({ c: "3" });
  repo.commit();
  expect((await agent("propose", range)).proposalId).not.toBe(first.proposalId);
  expect(await refusal(agent("propose", { ...range, staged: true }))).toBe("INVALID_INPUT");
});

test("a branch of several commits is titled by its name", async () => {
  const { repo, agent } = await edited();
  repo.git("switch", "--create", "cap-retries");
  repo.commit();
  repo.write({ b: "1" });
  repo.commit();
  expect((await agent("propose")).title).toBe("cap-retries");
});

test("a range on someone's branch takes its title from the commits, and shows their author", async () => {
  const { repo, agent } = await edited();
  repo.git("switch", "--create", "theirs");
  for (const subject of ["Cap the retries", "Test the cap"]) {
    repo.write({ b: subject });
    repo.git("add", "--all");
    repo.git("commit", "--message", subject, "--author", "Contributor <contributor@example.com>");
  }
  repo.git("switch", "main");
  const { proposalId, title } = await agent("propose", { range: "main...theirs" });
  expect(title).toBe("Cap the retries (and 1 more commit)");
  const { stdout } = await runHere(repo.root, ["show", proposalId]);
  expect(stdout).toMatch(/main\.\.\.theirs in .+, by Contributor\n/);
});

test("paths revise the proposal that has a file under them, and otherwise start another", async () => {
  const { repo, agent } = await edited();
  const proposing = async (...paths) => {
    repo.write({ "src/a.txt": `${paths.join()}\n`, "src.txt": `${paths.join()}\n` });
    return (await agent("propose", { paths })).proposalId;
  };
  const [first, second] = [await proposing("src/a.txt"), await proposing("src.txt")];
  expect(second).not.toBe(first);
  expect([await proposing("src"), await proposing("."), await proposing()]).toEqual([
    first,
    first,
    first,
  ]);
});

test("paths start from the caller's folder, and come back from the root", async () => {
  const { repo, agent } = await edited();
  repo.write({ "src/b.txt": "b\n", "top.txt": "t\n" });
  const link = join(scratchFolder(), "link");
  symlinkSync(repo.root, link);
  const from = { cwd: join(link, "src") };
  const proposing = (...paths) => agent("propose", { paths }, from);
  expect(pathsOf(await proposing("a.txt", "../top.txt"))).toEqual(["src/a.txt", "top.txt"]);
  expect(pathsOf(await proposing("./"))).toEqual(["src/a.txt", "src/b.txt"]);
  expect(pathsOf(await proposing(join(link, "top.txt")))).toEqual(["top.txt"]);
  expect(await proposing(link)).toMatchObject({ files: { length: 3 } });
  expect(await refusal(proposing("../.."))).toBe("INVALID_INPUT");
});

test("the diff outlives the commits that it came from, in any encoding", async () => {
  const { repo, agent } = await edited();
  repo.write({ "latin.txt": Buffer.from("caf\xe9\n", "latin1") });
  const expected = workingTreeId(repo.root);
  const { proposalId, baseCommit } = await agent("propose");
  const copy = scratchFolder();
  repo.git("clone", ".", copy);
  rmSync(join(repo.root, ".git", "objects"), { recursive: true });
  const { patch, encoding } = await agent("diff", { proposal: proposalId });
  expect(patchedTreeId(copy, baseCommit, Buffer.from(patch, encoding))).toBe(expected);
});

test("comments find their file and side, and paths can be searched for", async () => {
  const { repo, agent } = await edited();
  rmSync(join(repo.root, "old.txt"));
  repo.write({ "logo.png": "\0" });
  const { proposalId } = await agent("propose", { title: "Tidy" });
  const commenting = (place, caller) =>
    agent("comment", { proposal: proposalId, message: "Why?", ...place }, caller);
  await commenting({ path: "a.txt", line: 2 }, { cwd: join(repo.root, "src") });
  await commenting({ path: "old.txt", line: 1 });
  expect((await agent("proposal", { id: proposalId })).comments).toMatchObject([
    { path: "src/a.txt", side: "after", quote: "two" },
    { path: "old.txt", side: "before", quote: "old" },
  ]);
  expect(await refusal(commenting({ path: "logo.png", line: 1 }))).toBe("INVALID_INPUT");
  expect(await refusal(commenting({ line: 1 }))).toBe("INVALID_INPUT");
  expect(await refusal(commenting({ path: "elsewhere" }))).toBe("NOT_FOUND");
  expect((await agent("search", { text: "logo.png" })).results).toMatchObject([{ id: proposalId }]);
});
