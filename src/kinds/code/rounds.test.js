import { readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { numbered, openBranch } from "../../../test/support/rounds.js";
import { refusal } from "../../../test/support/store.js";

const changedLines = ({ patch }) =>
  patch.split("\n").filter((line) => /^[+-](?![+-]{2} )/.test(line));

describe("since the last review", () => {
  test("only the author's further edits show, also across a rebase", async () => {
    const { repo, person, agent, propose, decide, upstream } = await openBranch();
    const first = await propose({ "a.txt": numbered({ 5: "five" }), "new.txt": "new\n" });
    const since = (who = person) => who("diff", { proposal: first.proposalId, sinceReview: true });
    expect((await since()).since).toBeNull();
    await decide(first, "needs_changes");
    repo.commit();
    upstream({ "a.txt": numbered({ 20: "theirs" }), "b.txt": "theirs\n" });
    repo.git("rebase", "main");
    await propose({});
    expect(await since()).toMatchObject({ since: first.revisionId, patch: "" });

    const third = await propose({ "a.txt": numbered({ 5: "FIVE", 20: "theirs" }) });
    await person("comment", { proposal: third.revisionId, message: "Still reading" });
    expect(changedLines(await since())).toEqual(["-five", "+FIVE"]);
    expect(await since(agent)).toEqual(await since());
    expect((await person("proposal", { id: first.proposalId })).lastReviewed).toBe(
      first.revisionId,
    );
    const { files } = await person("code.files", {
      revision: third.revisionId,
      since: first.revisionId,
    });
    expect(files).toMatchObject([
      {
        path: "a.txt",
        additions: 1,
        deletions: 1,
        beforeText: numbered({ 5: "five", 20: "theirs" }),
      },
    ]);
  });

  test("undoing what a rebase brought in shows", async () => {
    const { repo, person, propose, decide, upstream } = await openBranch();
    const first = await propose({ "a.txt": numbered({ 5: "five" }) });
    await decide(first, "needs_changes");
    repo.commit();
    upstream({ "a.txt": numbered({ 20: "theirs" }) });
    repo.git("rebase", "main");
    await propose({ "a.txt": numbered({ 5: "five" }) });
    const patch = await person("diff", { proposal: first.proposalId, sinceReview: true });
    expect(changedLines(patch)).toEqual(["-theirs", "+line 20"]);
  });

  test("files that are renamed, dropped or taken up by the base", async () => {
    const { repo, person, propose, upstream } = await openBranch();
    const first = await propose({
      "a.txt": numbered({ 5: "five" }),
      "b.txt": "B\n",
      "c.txt": "c\n",
    });
    repo.commit();
    upstream({ "c.txt": "c\n" });
    repo.git("rebase", "main");
    repo.git("mv", "a.txt", "z.txt");
    await propose({ "b.txt": "b\n" });
    const { files } = await person("code.files", {
      revision: first.proposalId,
      since: first.revisionId,
    });
    expect(files).toMatchObject([
      { path: "b.txt", status: "modified", additions: 1 },
      { path: "z.txt", oldPath: "a.txt", additions: 0, deletions: 0 },
    ]);
    const other = await propose({}, { new: true });
    expect(
      await refusal(person("diff", { proposal: other.proposalId, since: first.revisionId })),
    ).toBe("INVALID_INPUT");
  });
});

describe("comments", () => {
  async function commented(files, at) {
    const branch = await openBranch();
    const { proposalId: id, revisionId } = await branch.propose(files);
    const { commentId } = await branch.person("comment", { proposal: id, message: "Why?", ...at });
    const read = async (input) => (await branch.person("proposal", { id, ...input })).comments[0];
    const after = async (contents) => (await branch.propose(contents)) && read();
    return { ...branch, read, after, revisionId, commentId };
  }
  const on = (path, start) => ({ outdated: false, current: { path, lines: { start } } });

  test("follow their line until it is rewritten, and keep their own place", async () => {
    const text = numbered({ 10: "ten" });
    const { after, read, revisionId } = await commented(
      { "a.txt": text },
      { path: "a.txt", line: 10 },
    );
    expect(await after({ "a.txt": `1\n2\n3\n${text}` })).toMatchObject(on("a.txt", 13));
    expect(await after({ "a.txt": `1\n2\n3\n4\n5\n${text}` })).toMatchObject(on("a.txt", 15));
    expect(await after({ "a.txt": text.replaceAll("\n", "\r\n") })).toMatchObject(on("a.txt", 10));
    expect(await after({ "a.txt": numbered({ 10: "TEN" }) })).toMatchObject({
      outdated: true,
      current: null,
      quote: "ten",
      lines: { start: 10 },
    });
    expect(await read({ revision: revisionId })).toMatchObject(on("a.txt", 10));
  });

  test("outlast their file's leaving the change", async () => {
    const text = numbered({ 10: "ten" });
    const { after } = await commented({ "a.txt": text }, { path: "a.txt", line: 10 });
    expect(await after({ "a.txt": numbered(), "b.txt": "B\n" })).toMatchObject({
      outdated: true,
      body: "Why?",
    });
    expect(await after({ "a.txt": text })).toMatchObject(on("a.txt", 10));
  });

  test.each(["a.txt", "added.txt"])("follow %s when it is renamed and edited", async (path) => {
    const text = numbered({ 10: "ten" });
    const { after, repo } = await commented({ [path]: text }, { path, line: 10 });
    renameSync(join(repo.root, path), join(repo.root, "moved.txt"));
    expect(await after({ "moved.txt": `top\n${text}` })).toMatchObject(on("moved.txt", 11));
  });

  test("a suggestion is applied once, where its lines now stand, keeping every other byte", async () => {
    const bytes = (text) => Buffer.from(text, "latin1");
    const {
      repo,
      agent,
      commentId: comment,
      read,
    } = await commented(
      { "c.txt": bytes("\xef\xbb\xbfone\r\n\xe9\r\ntwo") },
      { path: "c.txt", line: 3, suggestion: "two\nß\n" },
    );
    expect((await read()).suggestion).toBe("two\nß\n");
    repo.write({ "c.txt": bytes("\xef\xbb\xbfzero\r\none\r\n\xe9\r\ntwo") });
    expect(await agent("apply", { comment })).toMatchObject({
      applied: true,
      lines: { start: 4 },
    });
    expect(await agent("apply", { comment })).toMatchObject({ applied: false });
    const file = join(repo.root, "c.txt");
    expect(readFileSync(file, "latin1")).toBe("\xef\xbb\xbfzero\r\none\r\n\xe9\r\ntwo\r\n\xc3\x9f");

    repo.write({ "c.txt": "one\n2\n" });
    expect(await refusal(agent("apply", { comment }))).toBe("OUTDATED");
    rmSync(file);
    symlinkSync("a.txt", file);
    expect(await refusal(agent("apply", { comment }))).toBe("NOT_FOUND");
  });
});

test("lock files, marked files and declared files are generated; a newly marked one is not", async () => {
  const { propose } = await openBranch({
    "a.txt": "a\n",
    ".gitattributes": "out/* linguist-generated\nown.lock -linguist-generated\n",
  });
  const marker = "// Code generated by stringer. DO NOT EDIT.\n";
  const { files } = await propose({
    "a.txt": marker,
    "b.go": marker,
    "yarn.lock": "x",
    "own.lock": "y",
    "out/c.js": "c",
    "d.js": "d",
  });
  expect(files.filter((file) => file.generated).map(({ path }) => path)).toEqual([
    "b.go",
    "out/c.js",
    "yarn.lock",
  ]);
});

test("a new title or base is a revision of the same content, until the proposal is finished", async () => {
  const { repo, agent, propose, decide, upstream } = await openBranch();
  const { proposalId, objectId } = await propose({ "b.txt": "B\n" }, { title: "First" });
  expect(await propose({}, { title: "First" })).toMatchObject({ unchanged: true });
  expect(await propose({}, { title: "Second" })).toMatchObject({
    proposalId,
    title: "Second",
    revisionNumber: 2,
  });
  repo.commit();
  upstream({ "c.txt": "c\n" });
  repo.git("rebase", "main");
  const rebased = await propose({});
  expect(rebased).toMatchObject({ objectId, revisionNumber: 3, title: "Second" });
  expect(await agent("check", { proposal: proposalId, command: ["git", "status"] })).toMatchObject({
    observed: true,
  });
  await decide(rebased, "accepted");
  expect(await propose({}, { title: "Third" })).toMatchObject({
    unchanged: true,
    status: "accepted",
  });
});

test("a rejection is recalled for the same change, a rebased one and a larger one", async () => {
  const { repo, as, person, propose, decide, upstream } = await openBranch();
  const first = await propose({ "a.txt": numbered({ 5: "five" }) });
  const { decisionId } = await decide(first, "rejected", "We count in digits");
  const recalled = (match) => [{ id: decisionId, match, reason: "We count in digits" }];
  expect((await propose({})).earlierRejections).toMatchObject(recalled("same"));
  const again = await as("agent:other")("propose");
  expect(again.earlierRejections).toMatchObject(recalled("same"));
  expect((await person("proposal", { id: again.proposalId })).earlierRejections).toMatchObject(
    recalled("same"),
  );

  repo.git("restore", ".");
  upstream({ "a.txt": numbered({ 20: "theirs" }) });
  repo.git("rebase", "main");
  const after = async (edits) =>
    (await propose({ "a.txt": numbered({ 20: "theirs", ...edits }) })).earlierRejections;
  expect(await after({ 5: "five" })).toMatchObject(recalled("same"));
  expect(await after({ 5: "five", 6: "six" })).toMatchObject(recalled("part"));
  expect(await after({ 5: "5" })).toEqual([]);
  await person("decide", { revision: first.revisionId, value: "accepted", replaces: [decisionId] });
  expect(await after({ 5: "five" })).toEqual([]);
});

test("each set of paths has a proposal of its own", async () => {
  const { propose } = await openBranch();
  const first = await propose({ "a.txt": "A\n", "b.txt": "B\n" }, { paths: ["a.txt"] });
  expect((await propose({}, { paths: ["b.txt"] })).proposalId).not.toBe(first.proposalId);
  expect(await propose({ "a.txt": "AA\n" }, { paths: ["./a.txt"] })).toMatchObject({
    proposalId: first.proposalId,
    revisionNumber: 2,
  });
});
