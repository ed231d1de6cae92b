import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { openStore } from "../../doors/operations/open.ts";
import { invokeNamed } from "../../doors/operations/registry.ts";
import { inConversation } from "./conversation.ts";
import { answerToFailure, respond } from "./respond.ts";

const LINES = Array.from({ length: 12 }, (_, n) => `line ${n + 1}\n`).join("");

/** A repository, its person, and conversations that send events as a client would. */
async function project() {
  const made = repository({ "a.txt": LINES, "b.txt": LINES });
  const cwd = made.root;
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" });
  const workspace = await openStore(cwd);
  onTestFinished(() => workspace.close());
  const person = (name, input = {}) =>
    invokeNamed(name, { workspace, cwd, actor: "person:reviewer@example.com" }, input);
  const agent = { workspace, cwd, actor: "agent:claude-code" };
  const host = {
    open: async (at) => ({ ...agent, cwd: at }),
    showing: async (page, work) => (await Promise.all([work(), host.onShown(page)]))[0],
  };
  const write = (path, text) => writeFileSync(join(cwd, path), text);
  const replace = (path, from, to) =>
    write(path, readFileSync(join(cwd, path), "utf8").replace(`${from}\n`, `${to}\n`));
  const conversation = (options = {}) => {
    const who = { client: "claude-code", id: crypto.randomUUID(), model: "model-1", cwd };
    const send = (event) => respond(host, who, event, { wait: false, guard: false, ...options });
    const prompt = (text = "Go on") => send({ type: "prompt", text });
    const end = () => send({ type: "turn-end", sentBack: false });
    const shell = (command = "make") => send({ type: "shell", command });
    const edit = async (path, from, to) => {
      await send({ type: "edit", paths: [join(cwd, path)] });
      replace(path, from, to);
    };
    const turn = async (work) => {
      await prompt();
      await shell();
      await work();
      return end();
    };
    return { who, send, prompt, end, shell, edit, turn };
  };
  const inbox = async () => (await person("inbox")).items.map(({ id }) => id);
  const changedLines = async (id) =>
    (await person("diff", { proposal: id })).patch.match(/^[+-](?![+-]).*/gm);
  const decide = async (id, value, message) => {
    const { revisionId } = await person("proposal", { id });
    return person("decide", { revision: revisionId, value, message });
  };
  return {
    cwd,
    git,
    person,
    agent,
    host,
    write,
    replace,
    conversation,
    inbox,
    changedLines,
    decide,
  };
}

describe("the end of a turn", () => {
  test("proposes the agent's work, committed or not, without the person's", async () => {
    const { git, write, replace, conversation, inbox, changedLines, person } = await project();
    const { turn, who } = conversation();
    replace("a.txt", "line 1", "the person's");
    write("notes.txt", "mine\n");
    await turn(() => {});
    expect(await inbox()).toEqual([]);

    const { notice } = await turn(() => {
      replace("b.txt", "line 2", "committed");
      git("commit", "-m", "Change b", "b.txt");
      replace("a.txt", "line 12", "first");
    });
    const [id] = await inbox();
    expect(notice).toContain(id.slice(0, 8));
    expect(await changedLines(id)).toEqual(["-line 12", "+first", "-line 2", "+committed"]);

    replace("a.txt", "line 6", "between turns");
    await turn(() => {});
    await turn(() => replace("a.txt", "first", "second"));
    expect(await inbox()).toEqual([id]);
    expect(await changedLines(id)).toEqual(["-line 12", "+second", "-line 2", "+committed"]);
    const { revisions } = await person("proposal", { id });
    expect(revisions).toHaveLength(2);
    expect(revisions[1].conversation).toEqual({
      client: "claude-code",
      id: who.id,
      model: "model-1",
      prompt: null,
    });
  });

  test("leaves out what is accepted or pulled, and withdraws what is undone", async () => {
    const { git, replace, conversation, inbox, changedLines, decide } = await project();
    git("switch", "-c", "upstream");
    replace("b.txt", "line 1", "a teammate's");
    git("commit", "-am", "Elsewhere");
    git("switch", "-");
    // The reflog counts in seconds.
    await sleep(1000);
    const { turn } = conversation();
    await turn(() => replace("a.txt", "line 1", "accepted"));
    await decide((await inbox())[0], "accepted");
    await turn(() => {
      git("commit", "-am", "Accepted work");
      git("rebase", "upstream");
    });
    expect(await inbox()).toEqual([]);
    await turn(() => replace("a.txt", "line 9", "more"));
    expect(await changedLines((await inbox())[0])).toEqual(["-line 9", "+more"]);
    await turn(() => git("checkout", "a.txt"));
    expect(await inbox()).toEqual([]);
  });

  test("keeps two conversations and the person apart while they all work", async () => {
    const { git, write, conversation, inbox, changedLines, person } = await project();
    git("config", "countersign.recordPrompts", "true");
    const [one, other] = [conversation(), conversation()];
    await one.prompt("Change a");
    await other.prompt("Change b");
    write("notes.txt", "mine\n");
    await sleep(80);
    await one.edit("a.txt", "line 1", "one");
    await other.edit("b.txt", "line 1", "other");
    await other.shell();
    await other.end();
    await one.end();
    const found = {};
    for (const id of await inbox()) {
      const { prompt } = (await person("proposal", { id })).revisions[0].conversation;
      found[prompt] = await changedLines(id);
    }
    expect(found).toEqual({ "Change a": ["-line 1", "+one"], "Change b": ["-line 1", "+other"] });
  });

  test("takes what a command changed, and not what the person changes between commands", async () => {
    const { cwd, git, write, replace, conversation, inbox, person } = await project();
    mkdirSync(join(cwd, "old"));
    for (const path of ["old/c.txt", "gone.txt", "mine.txt"]) write(path, path);
    git("add", ".");
    git("commit", "-m", "More");
    await sleep(1000);
    const { prompt, shell, send, end } = conversation();
    const command = async (work) => {
      await sleep(80);
      await shell();
      work();
      await send({ type: "shell-end" });
    };
    await prompt();
    await command(() => {
      replace("a.txt", "line 1", "the command's");
      renameSync(join(cwd, "old"), join(cwd, "new"));
      rmSync(join(cwd, "gone.txt"));
    });
    replace("b.txt", "line 1", "the person's");
    write("notes.txt", "mine\n");
    rmSync(join(cwd, "mine.txt"));
    await command(() => {});
    replace("b.txt", "line 2", "saved again");
    replace("a.txt", "line 12", "must not hide the command's");
    // One that runs in the background has no end.
    await sleep(80);
    await shell("watch &");
    await command(() => {});
    writeFileSync(join(cwd, "new/late.txt"), "late\n");
    await end();
    const { patch } = await person("diff", { proposal: (await inbox())[0] });
    expect(patch.match(/(?<=^diff --git ).*/gm)).toEqual([
      "a/a.txt b/a.txt",
      "a/gone.txt b/gone.txt",
      "a/old/c.txt b/new/c.txt",
      "a/new/late.txt b/new/late.txt",
    ]);
  });

  test("ends with one proposal when the agent also proposes by itself", async () => {
    const { agent, replace, conversation, inbox, changedLines, decide } = await project();
    const { turn } = conversation();
    const propose = async () => invokeNamed("propose", await inConversation(agent), {});
    await turn(() => replace("a.txt", "line 1", "first"));
    const [id] = await inbox();
    await turn(async () => {
      replace("a.txt", "line 5", "proposed");
      expect((await propose()).proposalId).toBe(id);
      replace("a.txt", "proposed", "afterwards");
    });
    expect(await inbox()).toEqual([id]);
    expect(await changedLines(id)).toEqual(["-line 1", "+first", "-line 5", "+afterwards"]);
    await turn(async () => {
      replace("b.txt", "line 5", "last");
      await propose();
      await decide(id, "accepted");
    });
    expect(await inbox()).toEqual([]);
  });

  test("takes the worktree that the agent entered, and not its folder in the checkout", async () => {
    const { cwd, git, replace, conversation, inbox, changedLines } = await project();
    const { turn, who } = conversation();
    await turn(() => {
      git("worktree", "add", "-b", "task", ".claude/worktrees/task");
      who.cwd = join(cwd, ".claude/worktrees/task");
      replace(".claude/worktrees/task/a.txt", "line 3", "apart");
    });
    const ids = await inbox();
    expect(ids).toHaveLength(1);
    expect(await changedLines(ids[0])).toEqual(["-line 3", "+apart"]);
  });

  test("takes commits on a branch that the agent has left again", async () => {
    const { git, replace, conversation, inbox, changedLines } = await project();
    await conversation().turn(() => {
      git("switch", "-c", "fix");
      replace("a.txt", "line 3", "on a branch");
      git("commit", "-am", "Fix");
      git("switch", "-");
    });
    expect(await Promise.all((await inbox()).map(changedLines))).toEqual([
      ["-line 3", "+on a branch"],
    ]);
  });

  test("gives a patch that passes the gate without the person's edit to the same file", async () => {
    const { cwd, git, replace, conversation, inbox, decide, person } = await project();
    replace("a.txt", "line 1", "the person's");
    await conversation().turn(() => replace("a.txt", "line 12", "the agent's"));
    const [proposal] = await inbox();
    await decide(proposal, "accepted");
    const { patch } = await person("diff", { proposal });
    execFileSync("git", ["apply", "--cached"], { cwd, input: patch });
    git("commit", "-m", "The agent's part");
    expect((await person("gate")).ok).toBe(true);
    expect(git("show", "HEAD:a.txt")).toBe(LINES.replace("line 12", "the agent's"));
    expect(git("diff").match(/^\+\w.*/gm)).toEqual(["+the person's"]);
  });

  test("with --wait, sends the agent back with the comments until the work is accepted", async () => {
    const { host, replace, conversation, inbox, decide, person } = await project();
    const { turn, end, edit } = conversation({ wait: true });
    let id;
    host.onShown = async () => decide(([id] = await inbox())[0], "needs_changes", "Say more.");
    const { decision } = await turn(() => replace("a.txt", "line 1", "first"));
    expect(decision).toEqual({ type: "resume", message: expect.stringContaining("> Say more.") });
    await edit("a.txt", "first", "second");
    host.onShown = () => decide(id, "accepted");
    expect(await end()).toEqual({});
    expect((await person("proposal", { id })).revisions).toHaveLength(2);
  });
});

test("the next prompt tells a conversation its own feedback, once and without secrets", async () => {
  const { replace, conversation, inbox, decide, person } = await project();
  const { turn, prompt } = conversation();
  await turn(() => replace("a.txt", "line 4", "four"));
  const [id] = await inbox();
  const token = `ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}`;
  await person("comment", { proposal: id, path: "a.txt", line: 4, message: `Not ${token}` });
  await decide(id, "needs_changes", "Use digits.");
  expect(await conversation().prompt()).toEqual({});
  const { context } = await prompt();
  expect(context).toMatch(
    /a\.txt line 4[^]*Not \[redacted\][^]*needs changes:\n {2}> Use digits[^]*Make the changes/,
  );
  expect(await prompt()).toEqual({});
  expect(await prompt("Use digits in a.txt")).toEqual({});
  expect((await conversation().prompt("Use digits in a.txt")).context).toContain("Use digits");
});

test("feedback ends with the step that its verdict calls for, and omits a replaced one", async () => {
  const { replace, conversation, inbox, decide } = await project();
  const { turn, prompt } = conversation();
  await turn(() => replace("a.txt", "line 4", "four"));
  const [id] = await inbox();
  const heading = `Countersign: your proposal ${id.slice(0, 10)}, "Change a.txt"`;
  await decide(id, "needs_changes", "Use digits.");
  await decide(id, "rejected");
  expect((await prompt()).context).toBe(`${heading}: rejected.\nDo not propose it again.`);
  await decide(id, "accepted");
  expect((await prompt()).context).toBe(`${heading}: accepted.`);
});

test("the first change after an accepted plan takes the plan's title", async () => {
  const { host, replace, conversation, inbox, decide, person } = await project();
  const { turn, send } = conversation();
  const titles = async () => (await person("inbox")).items.map(({ title }) => title);
  host.onShown = async () => decide((await inbox())[0], "accepted");
  await turn(async () => {
    await send({ type: "plan", text: "# Spell the numbers\n\n1. Start at four\n" });
    replace("a.txt", "line 4", "four");
  });
  expect(await titles()).toEqual(["Spell the numbers"]);
  await host.onShown();
  await turn(() => replace("b.txt", "line 1", "other work"));
  expect(await titles()).toEqual(["Change b.txt"]);
});

test("a plan goes round until it is accepted, and is never approved without a decision", async () => {
  const { host, conversation, inbox, decide, person } = await project();
  const plan = (
    (agent) => (text) =>
      agent.send({ type: "plan", text })
  )(conversation());
  let id;
  host.onShown = async () => decide(([id] = await inbox())[0], "rejected", "Test it too.");
  const first = await plan("# Retry\n\n1. Cap it\n");
  expect(first.decision).toEqual({ type: "deny", reason: expect.stringContaining("Test it too.") });
  expect((await plan("# Retry\n\n1. Cap it\n")).decision.type).toBe("deny");

  host.onShown = () => decide(id, "accepted", "Start with the test.");
  const second = await plan("# Retry\n\n1. Cap it\n2. Test it\n");
  expect(second).toEqual({
    decision: { type: "allow" },
    context: expect.stringContaining("Start with the test."),
  });
  expect(await person("proposal", { id })).toMatchObject({ title: "Retry", revisions: [{}, {}] });

  host.onShown = async () => person("withdraw", { proposal: (await inbox())[0] });
  expect(await plan("# Something else\n")).toEqual({
    decision: { type: "ask", reason: expect.stringContaining("no decision") },
  });
});

test("--guard refuses a push of unaccepted commits, however it is spelled", async () => {
  const { cwd, git, replace, conversation, inbox, decide } = await project();
  const remote = scratchFolder();
  git("init", "--bare", remote);
  git("remote", "add", "origin", remote);
  git("push", "-u", "origin", "HEAD");
  git("branch", "old");
  git("config", "alias.up", "push origin");
  mkdirSync(join(cwd, "sub"));
  const { turn, shell } = conversation({ guard: true });
  await turn(() => {
    replace("a.txt", "line 1", "new");
    git("commit", "-am", "Unreviewed");
  });
  const refused = async (commands) => {
    const found = [];
    for (const command of commands) if ((await shell(command)).decision) found.push(command);
    return found;
  };
  const pushes = [
    "git push",
    "git -C sub push -u origin HEAD 2>&1 | tail -3",
    "(cd sub && /usr/bin/git 'pu'sh origin +HEAD:refs/heads/x)",
    "git push --all",
    "git up",
  ];
  const unclear = [
    "git commit -m more && git push",
    "bash -c 'git push'",
    "echo git push | sh",
    'echo "$(git push)"',
    "git push origin $BRANCH",
    "git push --mirror",
    "env git up",
    "git -c alias.x=push x",
  ];
  const harmless = [
    "git push origin old",
    "git push origin :gone",
    'git commit -m "Do not git push"',
    "git stash push",
    "grep 'git push' a.txt",
  ];
  expect(await refused([...pushes, ...unclear, ...harmless])).toEqual([...pushes, ...unclear]);
  expect((await shell("git push")).decision.reason).toContain("Unreviewed");
  await decide((await inbox())[0], "accepted");
  expect(await refused([...pushes, ...unclear])).toEqual(unclear);
});

test("a failure is told once, and holds back nothing but a push or a plan", () => {
  const who = { client: "codex", id: "failing", cwd: scratchFolder() };
  const failed = (event) => answerToFailure(who, event, { guard: true }, "The disk is full.");
  expect(failed({ type: "turn-end" })).toEqual({ notice: expect.stringContaining("disk is full") });
  expect(failed({ type: "plan" }).decision.type).toBe("ask");
  expect(failed({ type: "shell", command: "git commit" })).toEqual({});
  expect(failed({ type: "shell", command: "git push" }).decision.type).toBe("deny");
});

test("a file's rules come before its first edit, and a prompt's with it, each once", async () => {
  const { cwd, person, conversation } = await project();
  for (const input of [
    { text: "Keep lines sorted", paths: ["a.txt"] },
    { text: "Invoices are in euros" },
  ]) {
    const { revisionId: revision } = await person("remember", input);
    await person("decide", { revision, value: "accepted" });
  }
  const { send, prompt } = conversation();
  const edit = (path) => send({ type: "edit", paths: [join(cwd, path)] });
  expect(await prompt("Go on")).toEqual({});
  const { context } = await prompt("Total the invoices for Zanzibar");
  expect(context).toContain("Invoices are in euros");
  expect(context).not.toContain("sorted");
  expect(await prompt("And the other invoices")).toEqual({});
  expect((await person("search", { text: "Zanzibar" })).results).toEqual([]);

  expect(await edit("b.txt")).toEqual({});
  expect(await edit("../outside.txt")).toEqual({});
  const told = (await edit("a.txt")).context;
  expect(told).toContain("Keep lines sorted");
  expect(told).not.toContain("euros");
  expect(await edit("a.txt")).toEqual({});
  const other = await conversation().send({ type: "edit", paths: [join(cwd, "a.txt")] });
  expect(other.context).toContain("Keep lines sorted");
});
