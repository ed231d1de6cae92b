import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { isatty } from "node:tty";
import { fail } from "../base/errors.ts";
import { askGit } from "../base/git.ts";
import { type Acting, isPerson, UNKNOWN_AGENT } from "../store/workspace/actor.ts";

/**
 * Variables that coding agents set for the commands that they run, by agent. A test holds this
 * against the list in `@vercel/detect-agent`, which cannot say which marker it found.
 */
const MARKERS = {
  "claude-code": ["CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE", "CLAUDE_CODE_IS_COWORK"],
  codex: ["CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI"],
  cursor: ["CURSOR_AGENT", "CURSOR_EXTENSION_HOST_ROLE=agent-exec"],
  "gemini-cli": ["GEMINI_CLI"],
  copilot: ["COPILOT_CLI", "COPILOT_AGENT"],
  opencode: ["OPENCODE", "OPENCODE_CLIENT"],
  antigravity: ["ANTIGRAVITY_AGENT"],
  augment: ["AUGMENT_AGENT"],
  cline: ["CLINE_ACTIVE"],
  goose: ["GOOSE_TERMINAL"],
  replit: ["REPL_ID"],
};

/** Any agent may set these, to its name or to 1. CI is here because some jobs run in a terminal. */
const GENERAL_MARKERS = ["AI_AGENT", "AGENT", "CI"];

const DEVIN_FOLDER = "/opt/.devin";

export interface Marker {
  /** Such as "CODEX_CI is set". */
  found: string;
  agent?: string;
}

export function findMarker(atTerminal: boolean): Marker | undefined {
  for (const [agent, markers] of Object.entries(MARKERS)) {
    const marker = markers.find(isSet);
    if (marker) return { found: `${marker} is set`, agent };
  }
  // Claude Code's IDE extensions also set this one in the person's own terminal.
  if (!atTerminal && isSet("CLAUDECODE"))
    return { found: "CLAUDECODE is set", agent: "claude-code" };
  if (existsSync(DEVIN_FOLDER)) return { found: `${DEVIN_FOLDER} exists`, agent: "devin" };
  const marker = GENERAL_MARKERS.find(isSet);
  if (!marker) return undefined;
  const value = valueOf(marker);
  return { found: `${marker} is set`, agent: /^(1|true)$/i.test(value) ? undefined : value };
}

function isSet(marker: string): boolean {
  const [name = "", expected] = marker.split("=");
  return expected ? valueOf(name) === expected : !/^(|0|false)$/i.test(valueOf(name));
}

function valueOf(name: string): string {
  return process.env[name]?.trim() ?? "";
}

const ACTOR_PATTERN = /^(person|agent):[^\p{C}]{1,200}$/u;

/** `source:` and `policy:` actors are recorded by Countersign itself; no caller can claim one. */
export function parseActor(text: string): string {
  const actor = text.trim().replace(/^\w+:/, (kind) => kind.toLowerCase());
  if (ACTOR_PATTERN.test(actor)) return actor;
  return fail(
    "INVALID_INPUT",
    `"${text}" is not an actor.`,
    "An actor, here or in COUNTERSIGN_ACTOR, is person:<email> or agent:<name>.",
  );
}

/** One actor for an agent, through every door: `codex-mcp-client` is `agent:codex`. */
export function agentNamed(given = ""): string {
  const words = given.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  const name = words?.join("-").replace(/-(mcp-client|vscode)$|(?<=^copilot)-cli$/, "");
  return name ? `agent:${name.slice(0, 100)}` : UNKNOWN_AGENT;
}

/** Who this process acts as. Unless named, it is a person only at a terminal with no marker. */
export async function whoIsActing(cwd: string): Promise<Acting> {
  return unlessLocalPerson() ?? { actor: await localPerson(cwd) };
}

/** It asks git for no name. */
export function isPersonActing(): boolean {
  const acting = unlessLocalPerson();
  return !acting || isPerson(acting.actor);
}

function unlessLocalPerson(): Acting | undefined {
  const named = process.env.COUNTERSIGN_ACTOR;
  if (named) return { actor: parseActor(named) };
  // A person may pipe one stream. A program that captures the output may leave the input alone.
  const atTerminal = [0, 1, 2].filter((stream) => isatty(stream)).length >= 2;
  const marker = findMarker(atTerminal);
  if (marker) return { actor: agentNamed(marker.agent), whyAgent: marker.found };
  if (!atTerminal) return { actor: UNKNOWN_AGENT, whyAgent: "there is no interactive terminal" };
  return undefined;
}

/** The person at this machine, also when it is their agent that runs the command. */
export async function personBehind(actor: string, cwd: string): Promise<string> {
  return isPerson(actor) ? actor : localPerson(cwd);
}

async function localPerson(cwd: string): Promise<string> {
  const setting = (name: string) => askGit(["config", "--get", name], { cwd });
  return `person:${(await setting("user.email")) || (await setting("user.name")) || userInfo().username}`;
}
