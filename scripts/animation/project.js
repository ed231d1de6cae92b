import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const CLI = join(import.meta.dirname, "../../dist/cli.cjs");
const EMAIL = "you@example.com";

/** A repository of `files` under `folder`, with a home of its own and none of the user's settings. */
export function openProject(folder, files) {
  const cwd = join(folder, "shop");
  const env = { PATH: process.env.PATH, HOME: folder };
  const run = (program, args, input) =>
    execFileSync(program, args, { cwd, env, input, encoding: "utf8" }).trim();
  const git = (...args) => run("git", args);
  function write(contents) {
    for (const [path, text] of Object.entries(contents)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
  }

  write(files);
  git("init", "--initial-branch=main");
  git("config", "user.name", "You");
  git("config", "user.email", EMAIL);
  git("add", "--all");
  git("commit", "--message", "Charge cards through the gateway");

  /** Calls the hook as Claude Code does. `prompt` gives what the agent is told. */
  function conversation() {
    const session_id = crypto.randomUUID();
    const hook = (hook_event_name, fields) => {
      const payload = JSON.stringify({ session_id, cwd, hook_event_name, ...fields });
      const answer = run(process.execPath, [CLI, "hook", "claude-code"], payload);
      return answer && JSON.parse(answer).hookSpecificOutput?.additionalContext;
    };
    hook("SessionStart");
    return {
      prompt: (prompt) => hook("UserPromptSubmit", { prompt }),
      edit(contents) {
        for (const file_path of Object.keys(contents))
          hook("PreToolUse", { tool_name: "Write", tool_input: { file_path } });
        write(contents);
      },
      endTurn: () => hook("Stop"),
    };
  }

  async function serve() {
    const server = spawn(process.execPath, [CLI, "open", "--no-browser", "--port", "0", "--json"], {
      cwd,
      env: { ...env, COUNTERSIGN_ACTOR: `person:${EMAIL}` },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const [printed] = await once(server.stdout, "data");
    return { url: JSON.parse(printed).url, stop: () => server.kill() && once(server, "close") };
  }

  return { conversation, serve };
}
