// The daily loop in large projects against a small one. The long history is that of the repository
// in COUNTERSIGN_BENCH_REPOSITORY, or else of this one.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { withAcceptedEdits } from "./gate.js";
import { startCountersign } from "./support/mcp.js";
import { percentile } from "./support/measure.js";
import { cleanRun, cli } from "./support/processes.js";
import { sentence } from "./support/sentence.js";

const SOURCE = resolve(process.env.COUNTERSIGN_BENCH_REPOSITORY ?? join(import.meta.dirname, ".."));
const ROUNDS = 3;
const [AGENT, PERSON] = ["agent:bench", "person:reviewer@example.com"];

/** Each makes a checkout of main, and gives the file to work on. */
const PROJECTS = {
  "20 files": (root) => withFiles(root, 20),
  "a long history"(root) {
    execFileSync("git", ["clone", "--quiet", SOURCE, root]);
    return "package.json";
  },
  "100,000 files": (root) => withFiles(root, 100_000),
  async "1,000 accepted revisions"(root) {
    await withAcceptedEdits(root, 1_000);
    execFileSync("git", ["branch", "--move", "--force", "main"], { cwd: root });
    return "file.ts";
  },
};

export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const projects = [];
  try {
    for (const [name, make] of Object.entries(PROJECTS)) {
      const root = join(folder, String(projects.length));
      projects.push({ name, times: {}, ...(await openProject(root, await make(root))) });
    }
    // The first round only warms up, and builds the views.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const project of projects) {
        await workOnce(project, round, async (step, work) => {
          const start = performance.now();
          const result = await work();
          if (round > 0) (project.times[step] ??= []).push(performance.now() - start);
          return result;
        });
      }
    }
  } finally {
    for (const { close } of projects) await close();
  }
  return Object.keys(projects[0].times).map((step) => {
    const ms = projects.map(({ times }) => percentile(50)(times[step]));
    const worst = Math.max(...ms.slice(1));
    return {
      name: `${step}: ${projects[ms.lastIndexOf(worst)].name} against ${projects[0].name}`,
      ratio: worst / ms[0],
      detail: `${ms.map((each) => each.toFixed(0)).join(", ")} ms`,
    };
  });
}

async function workOnce({ root, file, as, hook, mcp, get }, round, timed) {
  const command = (actor, name, ...args) => timed(name, () => as(actor, name, ...args));
  const edit = (n) => appendFileSync(join(root, file), `// ${sentence(n)}\n`);
  const [text, word] = [sentence(round), `item${round}x`];

  await timed("hook at a prompt", () => hook("UserPromptSubmit", { prompt: text }));
  const tool = { tool_name: "Edit", tool_input: { file_path: join(root, file) } };
  await timed("hook before an edit", () => hook("PreToolUse", tool));
  edit(round);
  const { proposalId: id } = await command(AGENT, "propose", "-m", text);
  edit(-1 - round);
  await timed("propose over MCP", () => mcp.call("propose", { title: text, revises: id }));
  await timed("hook at a turn's end", () => hook("Stop"));
  await command(PERSON, "inbox");
  await timed("inbox over HTTP", () => get("inbox"));
  const { revisionId } = await command(PERSON, "show", id);
  await timed("show over MCP", () => mcp.call("show", { id }));
  await timed("proposal over HTTP", () => get(`proposal?id=${id}`));
  await timed("diff over HTTP", () => get(`diff?proposal=${id}`));
  await command(PERSON, "accept", revisionId);
  await timed("show, once accepted", () => as(PERSON, "show", id));
  await command(PERSON, "land", id);
  if (!(await timed("show, once landed", () => as(PERSON, "show", id))).landed)
    throw new Error("show does not say that the change has landed.");
  await command(PERSON, "gate", "HEAD~..HEAD");
  const place = `${file}:${readFileSync(join(root, file), "utf8").split("\n").length - 1}`;
  if ((await command(PERSON, "why", place)).proposals.length === 0)
    throw new Error(`why cannot tell ${place}.`);
  as(PERSON, "accept", (await command(AGENT, "remember", text, "--cite", place)).revisionId);
  const fact = { text: sentence(100 + round), cite: [place] };
  await timed("remember over MCP", () => mcp.call("remember", fact));
  await command(AGENT, "context", "--about", word);
  await timed("context over MCP", () => mcp.call("context", { about: word }));
  await command(PERSON, "search", word);
  await timed("search over MCP", () => mcp.call("search", { text: word }));
}

async function openProject(root, file) {
  const home = process.env.COUNTERSIGN_HOME;
  for (const setting of [
    ["user.name", "Bench"],
    ["user.email", "bench@example.com"],
    ["commit.gpgSign", "false"],
  ])
    cleanRun(root, home)("git", "config", ...setting);
  const as = (COUNTERSIGN_ACTOR, ...args) =>
    JSON.parse(
      cleanRun(root, home, { COUNTERSIGN_ACTOR })(process.execPath, cli, "--json", ...args),
    );
  const env = { PATH: process.env.PATH, COUNTERSIGN_HOME: home };
  const hook = (hook_event_name, fields) =>
    execFileSync(process.execPath, [cli, "hook", "claude-code"], {
      cwd: root,
      env,
      input: JSON.stringify({ hook_event_name, session_id: "bench", cwd: root, ...fields }),
    });

  const { token } = as(PERSON, "token", "create", "agent:reader");
  const server = spawn(process.execPath, [cli, "serve", "--port", "0", "--json"], {
    cwd: root,
    env: { ...env, COUNTERSIGN_ACTOR: PERSON },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
  async function get(path) {
    // A kept connection would be closed while a command blocks this process.
    const headers = { authorization: `Bearer ${token}`, connection: "close" };
    const response = await fetch(`${url}/api/${path}`, { headers });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }
  const mcp = await startCountersign(root);
  const close = () => Promise.all([mcp.close(), server.kill() && once(server, "close")]);
  return { root, file, as, hook, mcp, get, close };
}

function withFiles(root, count) {
  mkdirSync(root);
  const git = (args, input) => execFileSync("git", args, { cwd: root, input });
  const pathOf = (n) => `part${n % 50}/folder${n % 2_000}/file${n}.js`;
  const files = Array.from(
    { length: count },
    (_, n) => `M 100644 inline ${pathOf(n)}\ndata <<END\n// ${sentence(1_000 + n)}\nEND\n`,
  );
  const header = "commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000";
  git(["init", "--quiet", "--initial-branch=main"]);
  git(["fast-import", "--quiet"], `${header}\ndata 0\n${files.join("")}`);
  git(["reset", "--quiet", "--hard"]);
  return pathOf(0);
}
