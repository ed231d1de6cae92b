import { userInfo } from "node:os";
import { isatty } from "node:tty";
import { fail } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { findMarker } from "./agent-markers.ts";

const ACTOR_PATTERN = /^(person|agent):[^\p{C}]{1,200}$/u;

/** A program that has named no actor, and that no marker names. */
export const UNKNOWN_AGENT = "agent:unknown";

export interface Acting {
  actor: string;
  /** Set where the actor was inferred, and is not the person at this machine. */
  whyAgent?: string;
}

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

/** One actor for an agent, through every door: `codex-mcp-client` is `agent:codex`. */
export function agentNamed(given = ""): string {
  const words = given.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  const name = words?.join("-").replace(/-(mcp-client|vscode)$/, "");
  return name ? `agent:${name.slice(0, 100)}` : UNKNOWN_AGENT;
}

/** Who this process acts as. Unless named, it is a person only at a terminal with no marker. */
export async function whoIsActing(cwd: string): Promise<Acting> {
  const named = process.env.COUNTERSIGN_ACTOR;
  if (named) return { actor: parseActor(named) };
  // A person may pipe one stream. A program that captures the output may leave the input alone.
  const atTerminal = [0, 1, 2].filter((stream) => isatty(stream)).length >= 2;
  const marker = findMarker(atTerminal);
  if (marker) return { actor: agentNamed(marker.agent), whyAgent: marker.found };
  if (!atTerminal) return { actor: UNKNOWN_AGENT, whyAgent: "there is no interactive terminal" };
  return { actor: await localPerson(cwd) };
}

export function requirePerson({ actor, whyAgent }: Acting, act = "do this"): void {
  if (isPerson(actor)) return;
  const ask =
    "Ask your person to do it, in their own terminal or the workbench (`countersign open`). `countersign wait` waits for a decision.";
  fail(
    "PERSON_REQUIRED",
    `Only a person can ${act}, and ${actor} is not one${whyAgent ? `: ${whyAgent}` : ""}.`,
    actor === UNKNOWN_AGENT
      ? `${ask} A person's own script names them in COUNTERSIGN_ACTOR, as person:<email>.`
      : ask,
  );
}

/** The person at this machine, also when it is their agent that runs the command. */
export async function personBehind(actor: string, cwd: string): Promise<string> {
  return isPerson(actor) ? actor : localPerson(cwd);
}

async function localPerson(cwd: string): Promise<string> {
  const setting = (name: string) => askGit(["config", "--get", name], { cwd });
  return `person:${(await setting("user.email")) || (await setting("user.name")) || userInfo().username}`;
}
