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

describe("a round leaves out only what this person saw", () => {
  async function reviewing(files) {
    const branch = await openBranch();
    const { person } = branch;
    const first = await branch.propose(files);
    const id = first.proposalId;
    return {
      ...branch,
      first,
      read: ({ revisionId }, ...paths) => person("code.read", { revision: revisionId, paths }),
      sendBack: ({ revisionId }) =>
        person("decide", { revision: revisionId, value: "needs_changes", readAll: false }),
      shown: async (who = person) =>
        changedLines(await who("diff", { proposal: id, sinceReview: true })),
      unread: async (who = person) => (await who("code.unread", { revision: id })).paths,
    };
  }
  const THREE = { "x.txt": "x\n", "y.txt": "y\n", "z.txt": "z\n" };

  test("a conflict that the author settles their own way shows, and the rest stays out", async () => {
    const own = { "a.txt": numbered({ 5: "five", 25: "seen" }), "b.txt": "B\n" };
    const { repo, first, decide, propose, shown, unread } = await reviewing(own);
    await decide(first, "needs_changes");
    repo.git("restore", ".");
    repo.git("rm", "b.txt");
    repo.write({ "a.txt": numbered({ 5: "check()\nFIVE" }) });
    repo.commit("Upstream");
    repo.git("branch", "--force", "main");
    await propose(own);
    expect(await shown()).toEqual(["-check()", "-FIVE", "+five", "+B"]);
    expect(await unread()).toEqual(["a.txt", "b.txt"]);
  });

  test("a rename that was read does not hide the return of a file that the base deleted", async () => {
    const { repo, person, propose, decide } = await openBranch();
    repo.git("mv", "b.txt", "c.txt");
    const first = await propose({});
    await decide(first, "needs_changes");
    repo.git("rm", "--force", "c.txt");
    repo.commit("Upstream");
    repo.git("branch", "--force", "main");
    await propose({ "c.txt": "b\n" });
    const input = { revision: first.proposalId, sinceReview: true };
    expect((await person("code.files", input)).files).toMatchObject([
      { path: "c.txt", status: "added" },
    ]);
  });

  test("a comment vouches for no file, and a decision for all of them", async () => {
    const { person, first, decide, propose, shown } = await reviewing(THREE);
    await person("comment", { proposal: first.revisionId, message: "Why?", path: "x.txt" });
    const second = await propose({ "x.txt": "X\n" });
    expect(await shown()).toEqual(["+X", "+y", "+z"]);
    await decide(second, "needs_changes");
    await propose({ "y.txt": "Y\n" });
    expect(await shown()).toEqual(["-y", "+Y"]);
  });

  test("each file starts from where it was last read, and by this person", async () => {
    const { as, first, read, sendBack, propose, shown, unread } = await reviewing(THREE);
    await read(first, "x.txt", "y.txt");
    await sendBack(first);
    expect(await shown()).toEqual(["+z"]);
    const second = await propose({ "x.txt": "x\n2\n", "y.txt": "y\n2\n" });
    await read(second, "x.txt");
    expect(await unread()).toEqual(["y.txt", "z.txt"]);
    await sendBack(second);
    await propose({ "x.txt": "x\n2\n3\n" });
    expect(await shown()).toEqual(["+3", "+2", "+z"]);
    expect(await unread(as("person:other@example.com"))).toEqual(Object.keys(THREE));
  });

  test("a file stays read across a rebase, but not once it has left and come back", async () => {
    const files = { "a.txt": numbered({ 5: "five" }), "b.txt": "B\n" };
    const { repo, first, read, sendBack, propose, upstream, shown, unread } =
      await reviewing(files);
    await read(first, "a.txt", "b.txt");
    repo.commit();
    upstream({ "a.txt": numbered({ 20: "theirs" }) });
    repo.git("rebase", "main");
    await sendBack(await propose({ "b.txt": "b\n" }));
    expect(await unread()).toEqual([]);
    await propose({ "b.txt": "B\n" });
    expect(await shown()).toEqual(["-b", "+B"]);
  });

  test("only a person marks files, of a revision that they name, and once", async () => {
    const { agent, person, first, read, propose } = await reviewing(THREE);
    await read(first, "x.txt");
    await read(first, "x.txt");
    expect((await person("log", { type: "files.read" })).events).toHaveLength(1);
    expect(await refusal(read(first, "a.txt"))).toBe("NOT_FOUND");
    await propose({ "x.txt": "X\n" });
    const input = { revision: first.proposalId, paths: ["x.txt"] };
    expect(await refusal(person("code.read", input))).toBe("STALE_REVISION");
    expect(await refusal(agent("code.read", input))).toBe(
      await refusal(agent("decide", { revision: first.revisionId, value: "accepted" })),
    );
  });
});

describe("on the default branch", () => {
  async function onMain() {
    const branch = await openBranch();
    const { repo } = branch;
    repo.git("switch", "main");
    const commit = (files) => {
      repo.write(files);
      repo.git("add", ...Object.keys(files));
      repo.git("commit", "--message", "Work", ...Object.keys(files));
      return repo.git("rev-parse", "HEAD");
    };
    const paths = async (files = {}, input) =>
      (await branch.propose(files, input)).files.map(({ path }) => path);
    return { ...branch, commit, paths };
  }

  test("an unrelated commit between rounds stays out, and the rest lands", async () => {
    const { repo, agent, person, propose, decide, commit } = await onMain();
    await decide(await propose({ "a.txt": "one\n" }), "needs_changes");
    const theirs = commit({ "theirs.txt": "theirs\n" });
    repo.write({ "a.txt": "two\n" });
    const said = [];
    const second = await agent("propose", {}, { report: (line) => said.push(line) });
    expect(said.join()).toMatch(/other work on main: theirs\.txt.*--base \w+/);
    expect(second).toMatchObject({ baseCommit: theirs, files: [{ path: "a.txt" }] });
    const proposal = second.proposalId;
    expect(await agent("check", { proposal, command: ["git", "status"] })).toMatchObject({
      observed: true,
    });
    await decide(second, "accepted");
    await person("land", { proposal });
    expect(repo.git("show", "--name-only", "--format=")).toBe("a.txt");
  });

  test("it stays out between the author's own commits, until they edit it or ask for it", async () => {
    const { repo, commit, paths } = await onMain();
    const base = repo.git("rev-parse", "HEAD");
    await paths({ "a.txt": "one\n" });
    commit({ "a.txt": "two\n", "mine.txt": "mine\n" });
    commit({ "theirs.txt": "theirs\n", "b.txt": "theirs\n" });
    expect(await paths()).toEqual(["a.txt", "mine.txt"]);
    commit({ "mine.txt": "more\n" });
    expect(await paths()).toEqual(["a.txt", "mine.txt"]);
    expect(await paths({ "b.txt": "edited\n" })).toContain("b.txt");
    expect(await paths({}, { base })).toEqual(["a.txt", "b.txt", "mine.txt", "theirs.txt"]);
  });

  test("the author's commit of a lone new file is the round, where nothing else is new", async () => {
    const { propose, decide, commit, paths } = await onMain();
    await decide(await propose({ "a.txt": "one\n" }), "needs_changes", "Add a test");
    commit({ "theirs.txt": "theirs\n" });
    commit({ "mine.txt": "mine\n" });
    expect(await paths()).toEqual(["a.txt", "mine.txt"]);
    expect(await paths()).toEqual(["a.txt", "mine.txt"]);
  });

  test("a lone new file joins if it credits the agent, imports its files or is imported", async () => {
    const { repo, as, commit } = await onMain();
    const paths = async (files) => {
      repo.write(files);
      return (await as("agent:claude-code")("propose")).files.map(({ path }) => path);
    };
    await paths({ "pay.js": "one\n" });
    commit({ "pay.test.js": 'import "./pay.js";\n' });
    commit({ "money.js": "cents\n" });
    commit({ "credited.txt": "mine\n" });
    repo.git("commit", "--amend", "--only", "-m", "Work\n\nCo-Authored-By: Claude <a@example.com>");
    commit({ "notes.md": "We pay in money; see /payroll.\n" });
    expect(await paths({ "pay.js": 'import "./money";\n// See the notes.\n' })).toEqual([
      "credited.txt",
      "money.js",
      "pay.js",
      "pay.test.js",
    ]);
  });

  test("it stays out after a pull that merges, and so does what was pulled", async () => {
    const { repo, commit, paths } = await onMain();
    await paths({ "a.txt": numbered({ 5: "five" }) });
    repo.git("restore", ".");
    repo.git("switch", "work");
    const pulled = commit({ "a.txt": numbered({ 20: "pulled" }), "pulled.txt": "pulled\n" });
    repo.git("update-ref", "refs/remotes/origin/main", pulled);
    repo.git("switch", "main");
    commit({ "theirs.txt": "theirs\n" });
    repo.git("merge", "--no-edit", "origin/main");
    expect(await paths({ "a.txt": numbered({ 5: "five", 20: "pulled" }) })).toEqual(["a.txt"]);
  });

  test("a feature branch's commits all belong to its proposal", async () => {
    const { repo, commit, paths } = await onMain();
    repo.git("switch", "work");
    await paths({ "a.txt": "one\n" });
    commit({ "test.txt": "test\n" });
    expect(await paths()).toEqual(["a.txt", "test.txt"]);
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
