import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { AGENT, as, CLI, PERSON, run, serve, start } from "./support/cli.js";
import { repository, scratchFolder } from "./support/folders.js";
import { asHere, runHere } from "./support/in-process.js";

function changed() {
  const repo = repository({ "src/pay.js": "one\ntwo\n" });
  repo.write({ "src/pay.js": "one\n2\n" });
  return { repo, cwd: repo.root, agent: asHere(repo.root, AGENT), person: asHere(repo.root) };
}

test("an agent blocked in wait gets each decision with its comments", async () => {
  const { repo, cwd, agent, person } = changed();
  const { proposalId } = await agent("propose", "-m", "Count");
  expect(await agent("wait", proposalId, "--timeout", "0")).toMatchObject({
    exit: 4,
    status: "open",
  });
  expect(await agent("accept", proposalId)).toMatchObject({
    exit: 1,
    error: { code: "PERSON_REQUIRED" },
  });

  const waiting = as(cwd, AGENT)("wait", proposalId);
  await person("comment", proposalId, "--file", "src/pay.js", "--line", "1-2", "-m", "Spell it");
  await person("request-changes", proposalId.slice(0, 8));
  expect(await waiting).toMatchObject({
    exit: 3,
    status: "needs_changes",
    comments: [{ body: "Spell it", path: "src/pay.js", quote: "one\n2" }],
  });

  repo.write({ "src/pay.js": "one\nTwo\n" });
  const { revisionId } = await agent("propose");
  const { stdout } = await runHere(cwd, ["accept", revisionId, "--follow-up"]);
  expect(stdout).toContain(`Next: countersign land ${proposalId.slice(0, 10)}`);
  expect(await agent("wait", proposalId)).toMatchObject({
    exit: 0,
    status: "accepted_with_follow_up",
  });
  expect(repo.git("status", "--porcelain")).toBe("M src/pay.js");
});

test("processes that race on a new store lose nothing and repeat nothing", async () => {
  const { cwd } = changed();
  const [agent, person] = [as(cwd, AGENT), as(cwd)];
  const proposals = await Promise.all([1, 2, 3].map(() => agent("propose")));
  const { proposalId } = proposals[0];
  await Promise.all(
    ["a", "a", "b", "c"].map((key) => person("comment", proposalId, "-m", key, "--key", key)),
  );
  expect(proposals.map((each) => each.proposalId)).toEqual([proposalId, proposalId, proposalId]);
  expect(await asHere(cwd)("verify")).toMatchObject({ exit: 0, ok: true, eventCount: 4 });
});

test("views can be deleted, and the store outlives the clone's history", async () => {
  const { repo, cwd, agent, person } = changed();
  const { proposalId } = await agent("propose");
  const before = await runHere(cwd, ["diff", proposalId]);
  rmSync(join(cwd, ".git/countersign/views.sqlite"));
  repo.git("checkout", "--", ".");
  repo.git("gc", "--prune=now", "--quiet");
  expect((await runHere(cwd, ["diff", proposalId])).stdout).toBe(before.stdout);
  expect(before.stdout).toContain("-two\n+2\n");
  expect((await person("inbox")).items).toMatchObject([
    { id: proposalId, kind: "code", status: "open" },
  ]);
});

describe("conventions", () => {
  test("global flags work on either side, and a message is never taken for one", async () => {
    const { cwd, agent } = changed();
    const { proposalId } = await agent("propose");
    const elsewhere = scratchFolder();
    await runHere(cwd, ["comment", proposalId, "-m", "--json"]);
    await run(elsewhere, ["comment", proposalId, "-m", "-", "-C", cwd], { input: "piped" });
    const { stdout } = await runHere(elsewhere, [
      "show",
      proposalId,
      "--json",
      "--store",
      join(cwd, ".git/countersign"),
    ]);
    expect(JSON.parse(stdout).comments.map(({ body }) => body)).toEqual(["--json", "piped"]);
  });

  test.for([
    ["inbx", "countersign --help"],
    ["comment abc", "For example: countersign comment 3f9a"],
    ["doc list --limit many", "For example: countersign doc list launch"],
  ])("%j is wrong usage", async ([line, hint]) => {
    expect(await asHere(scratchFolder())(...line.split(" "))).toEqual({
      exit: 2,
      error: {
        code: "INVALID_INPUT",
        message: expect.any(String),
        hint: expect.stringContaining(hint),
      },
    });
  });

  test("a terminal gets colour unless NO_COLOR is set, and a closed prompt means no", async () => {
    const cwd = scratchFolder();
    const preload = join(cwd, "terminal.cjs");
    writeFileSync(
      preload,
      `const { hasColors, getColorDepth } = require("node:tty").WriteStream.prototype;
      for (const stream of [process.stdin, process.stdout])
        Object.assign(stream, { isTTY: true, hasColors, getColorDepth });`,
    );
    const terminal = {
      NODE_OPTIONS: `--require ${JSON.stringify(preload)}`,
      TERM: "xterm",
      CI: undefined,
      FORCE_COLOR: undefined,
    };
    const onTerminal = (args, NO_COLOR) => run(cwd, args, { env: { ...terminal, NO_COLOR } });
    expect(await onTerminal(["inbox"])).toMatchObject({
      stdout: expect.stringContaining("\x1b[2mNext:"),
      stderr: expect.stringContaining("not a git repository, so it gets a store of its own"),
    });
    expect(await onTerminal(["inbox"], "1")).toMatchObject({
      stdout: "Nothing is waiting.\n\nNext: countersign propose\n",
      stderr: "",
    });
    expect((await onTerminal(["setup", "codex"])).stderr).toMatch(/\[y\/N\] \nCANCELLED/);
    writeFileSync(join(cwd, "AGENTS.md"), "## Style\n\n- Indent with tabs\n");
    const asked = await run(cwd, ["fact", "import", "AGENTS.md", "--accept"], {
      env: { ...terminal, NO_COLOR: undefined, COUNTERSIGN_ACTOR: PERSON },
    });
    expect(asked.stderr).toMatch(/^\w{10} {2}Style: Indent with tabs\n.*Accept 1 rule\?/s);
  });

  test("bash completes with the script that it is given", () => {
    const script = `countersign() { "$NODE" "$CLI" "$@"; }
      eval "$(countersign completion bash)"
      COMP_WORDS=(countersign comment 3f9a --side =) COMP_CWORD=4
      _countersign
      echo "\${COMPREPLY[*]}"
      complete -p countersign`;
    const env = { ...process.env, NODE: process.execPath, CLI };
    expect(execFileSync("bash", ["-c", script], { env, encoding: "utf8" })).toBe(
      "before after\ncomplete -o default -F _countersign countersign\n",
    );
  });

  test("stored text cannot send escape sequences", async () => {
    const { cwd, agent } = changed();
    const hostile = "a\x1b]0;title\x07\x9b2J\rb\u202ec";
    const { proposalId } = await agent("propose", "-m", hostile);
    for (const args of [
      ["inbox"],
      ["show", proposalId],
      ["log"],
      ["search", "title"],
      ["inbox", "--json"],
      ["show", hostile],
    ]) {
      const { stdout, stderr } = await runHere(cwd, args);
      expect(stdout + stderr).toContain("a\\u001b]0;title");
      expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    }
  });

  test("a closed pipe is not an error", async () => {
    const child = start(repository().root, ["log"]);
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
  });

  test("outside git, a subfolder finds the store above it", async () => {
    const root = scratchFolder();
    mkdirSync(join(root, "notes"));
    const store = join(root, ".countersign", "data");
    for (const cwd of [root, join(root, "notes")])
      expect((await asHere(cwd)("status")).store).toBe(store);
  });
});

describe("opening the workbench", () => {
  /** A stand-in browser that notes the address it was sent to. */
  function fakeBrowser() {
    const [BROWSER, visited] = ["browser", "visited"].map((name) => join(scratchFolder(), name));
    writeFileSync(
      BROWSER,
      `#!/bin/sh\necho "$1" > "${visited}.part" && mv "${visited}.part" "${visited}"\n`,
    );
    chmodSync(BROWSER, 0o755);
    const address = async () => {
      await expect.poll(() => existsSync(visited), { timeout: 60_000 }).toBe(true);
      return new URL(readFileSync(visited, "utf8"));
    };
    return { env: { BROWSER }, address };
  }

  /** Gives the token. The address holds only a ticket, which signs a browser in once. */
  async function acceptAt({ origin, pathname, searchParams, href }) {
    const asToken = { authorization: `Bearer ${searchParams.get("token")}` };
    expect((await fetch(`${origin}/api/inbox`, { headers: asToken })).status).toBe(401);
    // Only root can start a process as another user.
    if (process.platform === "linux" && process.getuid() === 0) {
      const script = `fetch("${href}", { redirect: "manual" }).then((r) => console.log(r.status))`;
      const asNobody = ["-e", `process.setuid(65534); ${script}`];
      expect(execFileSync(process.execPath, asNobody, { encoding: "utf8" })).toContain("401");
    }
    const visit = () => fetch(href, { redirect: "manual" });
    const page = await visit();
    const [cookie, end] = /^\w+=([^;]+)/.exec(page.headers.get("set-cookie"));
    const [, half] = /data-token-half="(.+?)"/.exec(await page.text());
    const token = half + end;
    expect([(await visit()).status, href.includes(token)]).toEqual([401, false]);
    const headers = { cookie, "token-half": half, "idempotency-key": "accept" };
    const body = JSON.stringify({ revision: pathname.split("/").at(-1), value: "accepted" });
    await fetch(`${origin}/api/decide`, { method: "POST", headers, body });
    return token;
  }

  test("review gives the token to the browser alone, and ends as wait does", async () => {
    const { cwd } = changed();
    const { env, address } = fakeBrowser();
    const reviewing = run(cwd, ["review", "--json"], { actor: AGENT, env });
    const url = await address();
    const token = await acceptAt(url);
    const { exitCode, stdout, stderr } = await reviewing;
    expect([exitCode, JSON.parse(stdout).decisions]).toMatchObject([0, [{ actor: PERSON }]]);
    expect(stderr).toContain(url.origin);
    expect(stdout + stderr).not.toContain(token);
  });

  test("review reuses a running workbench", async () => {
    const { cwd } = changed();
    const { origin } = await serve(cwd);
    const { exitCode, stderr } = await run(cwd, ["review", "--no-browser", "--timeout", "0"]);
    expect([exitCode, stderr]).toEqual([4, expect.stringContaining(`${origin}/proposals/`)]);
  });

  test("after a hard stop the next start needs no clean-up, and keeps its address", async () => {
    const { cwd } = changed();
    const first = await serve(cwd);
    await first.stop("SIGKILL");
    expect((await serve(cwd, {}, ["open"])).url).toBe(first.url);
  });

  test("demo fills a store of its own and removes it afterwards", async () => {
    const cwd = scratchFolder();
    const { origin, token, stop } = await serve(cwd, {}, ["demo"]);
    const get = async (path) =>
      (await fetch(origin + path, { headers: { authorization: `Bearer ${token}` } })).json();
    expect((await get("/api/inbox?kind=code")).items).toMatchObject([
      { title: "Log each order that is charged" },
      { revisionCount: 2, checks: { passed: 2 } },
    ]);
    expect((await get("/api/inbox?toLand=true")).items).toMatchObject([
      { title: "Word a receipt" },
    ]);
    expect((await get("/api/verify")).ok).toBe(true);
    const { store } = await get("/api/status");
    await stop("SIGINT");
    expect([existsSync(store), existsSync(join(cwd, ".countersign"))]).toEqual([false, false]);
  });
});
