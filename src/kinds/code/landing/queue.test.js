import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, scratchFolder } from "../../../../test/support/folders.js";
import { runHere } from "../../../../test/support/in-process.js";
import { numbered } from "../../../../test/support/rounds.js";
import { openTestStore, refusal } from "../../../../test/support/store.js";

/** A person on main. Each proposal comes from another agent's worktree, which is then removed. */
async function openTeam() {
  const repo = repository({ "a.txt": numbered(), "b.txt": "b\n", ".gitignore": "*.log\n" });
  repo.git("branch", "--move", "--force", "main");
  const store = await openTestStore(repo.root);
  const { person, as } = store;
  async function propose(title, contents, removed = []) {
    const cwd = join(scratchFolder(), "work");
    repo.git("worktree", "add", "--detach", cwd);
    repo.write(contents, cwd);
    for (const path of removed) rmSync(join(cwd, path));
    const proposed = await as(`agent:${title}`)("propose", { title }, { cwd });
    repo.git("worktree", "remove", "--force", cwd);
    return proposed;
  }
  async function accepted(...change) {
    const proposed = await propose(...change);
    await person("decide", { revision: proposed.revisionId, value: "accepted" });
    return proposed;
  }
  return {
    ...store,
    repo,
    propose,
    accepted,
    toLand: async () => (await person("inbox", { toLand: true })).items.map(({ title }) => title),
    landAll: async (input, who = person) =>
      (await who("land.all", input)).results.map(
        ({ title, error, created }) => `${title} ${error?.code ?? (created ? "landed" : "there")}`,
      ),
    read: (path) => readFileSync(join(repo.root, path), "utf8"),
  };
}

test("what is accepted lands in order on a main that moved, and a conflict goes back", async () => {
  const { repo, person, as, accepted, toLand, landAll, read } = await openTeam();
  const one = await accepted("one", { "a.txt": numbered({ 3: "one" }) });
  const rival = await accepted("rival", { "a.txt": numbered({ 3: "rival" }), "r.txt": "r\n" });
  await accepted("two", { "a.txt": numbered({ 9: "two" }), "new/ü.bin": Buffer.from([0, 255]) });
  await accepted("twin", { "a.txt": numbered({ 9: "two" }) });
  repo.write({ "a.txt": numbered({ 20: "main" }) });
  const base = repo.commit();
  repo.write({ "b.txt": "mine\n" });
  expect(await toLand()).toEqual(["one", "rival", "two", "twin"]);

  expect(await landAll()).toEqual(["one landed", "rival STALE_BASE", "two landed", "twin there"]);
  expect(read("a.txt")).toBe(numbered({ 3: "one", 9: "two", 20: "main" }));
  expect(repo.git("status", "--short")).toBe("M b.txt");
  expect(repo.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  expect(repo.git("log", "--format=%s", `${base}..`)).toBe("two\none");
  expect(await person("gate", { range: `${base}..` })).toMatchObject({ ok: true });
  expect(await toLand()).toEqual([]);
  expect((await person("show", { id: one.proposalId })).landed).toEqual({
    branch: "main",
    commit: repo.git("rev-parse", "HEAD~"),
    undone: false,
  });
  const told = await as("agent:rival")("feedback", { proposal: rival.proposalId, timeout: 0 });
  expect(told.status).toBe("needs_changes");
  expect(told.items.at(-1).body).toMatch(/conflicts with main in a\.txt[^]*--revises/);

  repo.git("reset", "--hard", base);
  expect(await toLand()).toEqual(["one", "two", "twin"]);
});

test("show follows every move of a branch, however often it was asked before", async () => {
  const { repo, person, accepted } = await openTeam();
  const { proposalId: id } = await accepted("one", { "b.txt": "B\n" });
  async function shown() {
    const [once, again] = [await person("show", { id }), await person("show", { id })];
    expect(again).toEqual(once);
    return [once.landed?.undone, Boolean(once.landsOn?.commit), once.spent];
  }
  expect(await shown()).toEqual([undefined, false, undefined]);
  repo.git("switch", "--create", "side");
  await person("land", { proposal: id });
  expect(await shown()).toEqual([undefined, true, undefined]);
  repo.git("branch", "--force", "main");
  expect(await shown()).toEqual([false, false, undefined]);
  repo.git("switch", "main");
  repo.git("revert", "--no-edit", "HEAD");
  expect(await shown()).toEqual([true, false, true]);
  repo.git("reset", "--hard", "HEAD~");
  expect(await shown()).toEqual([false, false, undefined]);
});

test("a plain commit or a squash counts as landed, and another file of its name does not", async () => {
  const { repo, person, accepted, toLand, landAll, workspace } = await openTeam();
  const plain = await accepted("plain", { "b.txt": "B\n" });
  await accepted("other", { "c.txt": "other\n" });
  await accepted("first", { "a.txt": numbered({ 3: "first" }) });
  const start = repo.git("rev-parse", "HEAD");
  repo.write({ "a.txt": numbered({ 3: "first" }) });
  repo.commit();
  await accepted("second", { "a.txt": numbered({ 3: "second" }) });
  repo.git("reset", "--hard", start);
  repo.write({ "a.txt": numbered({ 3: "second" }) });
  repo.commit("Squash");
  repo.write({ "b.txt": "B\n", "c.txt": "c\n" });
  repo.commit();
  const { position } = await workspace.db.refresh();
  expect(await toLand()).toEqual(["other"]);
  expect((await workspace.db.refresh()).position).toBe(position);

  repo.git("revert", "--no-edit", "HEAD");
  expect((await person("show", { id: plain.proposalId })).landed.undone).toBe(true);
  expect([await landAll(), await toLand()]).toEqual([["other ACCEPTANCE_SPENT"], []]);
  expect((await person("show", { id: plain.proposalId })).status).toBe("accepted");
});

test("a conflict with a branch that is behind, or is another, costs no acceptance", async () => {
  const { repo, accepted, toLand, landAll } = await openTeam();
  repo.git("branch", "behind");
  repo.write({ "b.txt": "newer\n" });
  repo.commit();
  await accepted("late", { "b.txt": "late\n" });
  repo.git("switch", "behind");
  expect(await landAll()).toEqual(["late BRANCH_BEHIND"]);
  repo.git("merge", "main");
  repo.write({ "b.txt": "aside\n" });
  repo.commit();
  expect([await landAll(), await toLand()]).toEqual([["late STALE_BASE"], ["late"]]);
});

test("other work is never overwritten, and holds up only what needs its files", async () => {
  const { repo, accepted, landAll, toLand, read } = await openTeam();
  await accepted("edited", { "b.txt": "B\n" });
  await accepted("ignored", { ".gitignore": "", "out.log": "theirs\n" });
  await accepted("folder", { "d/e.txt": "e\n" }, ["a.txt"]);
  await accepted("file", { d: "d\n" });
  repo.write({ "b.txt": "mine\n", "out.log": "mine\n" });
  expect(await landAll()).toEqual([
    "edited CONTENT_DIFFERS",
    "ignored CONTENT_DIFFERS",
    "folder landed",
    "file STALE_BASE",
  ]);
  expect([read("b.txt"), read("out.log"), read("d/e.txt")]).toEqual(["mine\n", "mine\n", "e\n"]);
  expect(existsSync(join(repo.root, "a.txt"))).toBe(false);
  expect(await toLand()).toEqual(["edited", "ignored"]);
});

test("changes from elsewhere join uncommitted edits in their file, also after a stop", async () => {
  const { repo, person, accepted, landAll, read } = await openTeam();
  await accepted("one", { "a.txt": numbered({ 3: "one" }) });
  await accepted("two", { "a.txt": `${numbered()}two\n` });
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  repo.git("config", "core.autocrlf", "true");
  repo.write({ "a.txt": crlf(numbered({ 4: "mine" })), ".git/refs/heads/main.lock": "" });
  expect(await refusal(person("land.all"))).toBe("GIT_FAILED");
  rmSync(join(repo.root, ".git/refs/heads/main.lock"));
  expect(await landAll()).toEqual(["one landed", "two landed"]);
  expect(read("a.txt")).toBe(crlf(`${numbered({ 3: "one", 4: "mine" })}two\n`));
  expect(repo.git("show", "HEAD:a.txt")).toBe(`${numbered({ 3: "one" })}two`);
});

test("with its base gone, a landing is sought in the latest commits, and by land in all", async () => {
  const { repo, person, accepted, landAll, toLand } = await openTeam();
  const old = await accepted("old", { "a.txt": numbered({ 3: "old" }) });
  await accepted("late", { "b.txt": "late\n" });
  await accepted("due", { "c.txt": "c\n" });
  repo.git("commit", "--amend", "--message", "Rewritten");
  repo.write({ "a.txt": numbered({ 3: "old" }) });
  const start = repo.commit();
  const empty = "commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\n";
  const input = `${empty}from ${start}\n${empty.repeat(1000)}`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.root, input });
  repo.write({ "b.txt": "late\n" });
  repo.commit();
  expect(await toLand()).toEqual(["old", "due"]);
  expect((await person("show", { id: old.proposalId })).landed).toBe(null);
  expect([await landAll(), await toLand()]).toEqual([["due landed"], []]);
});

test("a shallow clone lists what it cannot place, and refuses to land it", async () => {
  const { repo, person, accepted, toLand } = await openTeam();
  const { proposalId } = await accepted("one", { "a.txt": numbered({ 3: "one" }) });
  repo.write({ "b.txt": "B\n" });
  repo.write({ ".git/shallow": `${repo.commit()}\n` });
  expect(await toLand()).toEqual(["one"]);
  expect(await refusal(person("land.all"))).toBe("SHALLOW_CLONE");
  const both = await runHere(repo.root, ["land", "--all", proposalId.slice(-10)]);
  expect(both.stderr).toContain("not both");
});

test("a check runs on each result apart, and only a failure of its own sends one back", async () => {
  const { repo, person, agent, accepted, landAll, toLand } = await openTeam();
  const good = await accepted("good", { "a.txt": numbered({ 3: "good" }) });
  const bad = await accepted("bad", { "b.txt": "broken\n" });
  await accepted("last", { "c.txt": "c\n" });
  const never = ["git", "grep", "--quiet", "nowhere"];
  expect(new Set((await landAll({ command: never })).map((each) => each.split(" ")[1]))).toEqual(
    new Set(["BRANCH_FAILS_CHECK"]),
  );

  const check = { name: "tests", command: ["sh", "-c", "! grep broken b.txt"] };
  expect(await landAll(check, agent)).toEqual(["good landed", "bad CHECK_FAILED", "last landed"]);
  expect(await landAll(check, agent)).toEqual(["bad CHECK_FAILED"]);
  expect(await person("show", { id: bad.proposalId })).toMatchObject({
    status: "accepted",
    comments: [{ body: expect.stringContaining("    broken") }],
  });
  await landAll(check);
  expect((await person("show", { id: bad.proposalId })).status).toBe("needs_changes");
  expect((await person("show", { id: good.proposalId })).checks).toMatchObject([{ exitCode: 0 }]);
  const gated = await person("gate", { range: "HEAD~2..", requireChecks: ["tests"] });
  expect([gated.ok, await toLand()]).toEqual([true, []]);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a run that stopped before the branch moved is finished by the next", async () => {
  const { repo, person, accepted, landAll } = await openTeam();
  await accepted("one", { "a.txt": numbered({ 3: "one" }) }, ["b.txt"]);
  await accepted("two", { "a.txt": numbered({ 9: "two" }), "c.txt": "c\n" });
  repo.write({ ".git/refs/heads/main.lock": "" });
  expect(await refusal(person("land.all"))).toBe("GIT_FAILED");
  rmSync(join(repo.root, ".git/refs/heads/main.lock"));
  expect(await landAll()).toEqual(["one landed", "two landed"]);
  expect(repo.git("status", "--short")).toBe("");
});

test("insertions overlap only at one place, also at a file's end", async () => {
  const { person, propose } = await openTeam();
  await propose("top", { "b.txt": "top\nb\n" });
  await propose("one", { "b.txt": "b\none\n" });
  await propose("two", { "b.txt": "b\ntwo\n", "new.txt": "two\n" });
  await propose("twin", { "new.txt": "twin\n" });
  const { items } = await person("inbox");
  const named = items.map(({ overlaps }) => overlaps.map(({ title }) => title).sort());
  expect(named).toEqual([[], ["two"], ["one", "twin"], ["two"]]);
});

test("proposals that change the same lines name each other, on any base", async () => {
  const { repo, person, propose } = await openTeam();
  const one = await propose("one", { "a.txt": numbered({ 3: "one" }) });
  await propose("beside", { "a.txt": numbered({ 4: "beside" }) });
  repo.write({ "a.txt": `top\n${numbered()}` });
  repo.commit();
  const rival = await propose("rival", { "a.txt": `top\n${numbered({ 3: "rival" })}` });
  const { items } = await person("inbox");
  expect(items.map(({ overlaps }) => overlaps.map(({ title }) => title))).toEqual([
    ["rival"],
    [],
    ["one"],
  ]);
  await person("decide", { revision: one.revisionId, value: "accepted" });
  expect((await person("show", { id: rival.proposalId })).overlaps).toEqual([
    { id: one.proposalId, title: "one", accepted: true, paths: ["a.txt"] },
  ]);
});
