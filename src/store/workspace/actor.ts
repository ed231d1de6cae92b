import { userInfo } from "node:os";
import { fail } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";

const ACTOR_PATTERN = /^(person|agent):[^\p{C}]{1,200}$/u;

/** Variables that coding agents set for the commands that they run. */
const AGENT_MARKERS = {
  CLAUDECODE: "claude-code",
  CODEX_THREAD_ID: "codex",
  CODEX_SANDBOX: "codex",
  CODEX_SANDBOX_NETWORK_DISABLED: "codex",
  CURSOR_AGENT: "cursor",
  GEMINI_CLI: "gemini-cli",
};

export function isPerson(actor: string): boolean {
  return actor.startsWith("person:");
}

/** `source:` and `policy:` actors are recorded by Countersign itself; no caller can claim one. */
export function parseActor(text: string): string {
  const actor = text.trim().replace(/^\w+:/, (kind) => kind.toLowerCase());
  if (ACTOR_PATTERN.test(actor)) return actor;
  return fail(
    "INVALID_INPUT",
    `"${text}" is not an actor.`,
    "Set COUNTERSIGN_ACTOR to person:<email> or agent:<name>, or unset it.",
  );
}

export async function currentActor(cwd: string): Promise<string> {
  if (process.env.COUNTERSIGN_ACTOR) return parseActor(process.env.COUNTERSIGN_ACTOR);
  const agent = Object.entries(AGENT_MARKERS).find(([marker]) => process.env[marker]);
  return agent ? `agent:${agent[1]}` : localPerson(cwd);
}

/** The person at this machine, also when it is their agent that runs the command. */
export async function personBehind(actor: string, cwd: string): Promise<string> {
  return isPerson(actor) ? actor : localPerson(cwd);
}

async function localPerson(cwd: string): Promise<string> {
  const setting = (name: string) => askGit(["config", "--get", name], { cwd });
  return `person:${(await setting("user.email")) || (await setting("user.name")) || userInfo().username}`;
}
