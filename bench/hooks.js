import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { interleave } from "./support/measure.js";
import { cleanRun, cli } from "./support/processes.js";

const FILES = 100_000;

export default async function ({ folder: cwd }) {
  const run = cleanRun(cwd, join(cwd, ".git", "home"));
  run("git", "init", "--quiet");
  // The files are in the index alone. Any git command would still have to look for each.
  const blob = run("git", "hash-object", "-w", "--stdin").trim();
  const entry = (_, n) => `100644 ${blob}\tfolder${n % 1000}/file${n}.js\n`;
  const input = Array.from({ length: FILES }, entry).join("");
  execFileSync("git", ["update-index", "--index-info"], { cwd, input });

  const env = { PATH: process.env.PATH, COUNTERSIGN_HOME: join(cwd, ".git", "home") };
  const node = (args, event) => () =>
    execFileSync(process.execPath, args, { cwd, env, input: JSON.stringify(event) });
  const before = (tool_name, tool_input) =>
    node([cli, "hook", "claude-code", "--guard"], {
      hook_event_name: "PreToolUse",
      session_id: "bench",
      cwd,
      tool_name,
      tool_input,
    });
  const { bare, ...hooks } = await interleave(
    {
      bare: node(["-e", "0"], {}),
      "an edit": before("Edit", { file_path: join(cwd, "folder0/file0.js") }),
      "a command": before("Bash", { command: "git status && npm test" }),
    },
    { rounds: 15 },
  );
  return Object.entries(hooks).map(([name, ms]) => ({
    name: `hook before ${name}, ${FILES.toLocaleString("en")} files, against node -e 0`,
    ratio: ms / bare,
    atMost: 2,
    detail: `${ms.toFixed(0)} ms; ${bare.toFixed(0)} ms`,
  }));
}
