import { resolve } from "node:path";
import type { HookEvent } from "../hooks/events.ts";
import type { Heard } from "./client.ts";

/** Payloads are read by hand, since loading a schema library would double a hook's time. */
export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** A client's tools, each kind as a regular expression for whole names. */
export interface Tools {
  edit: string;
  shell: string;
  /** Those of MCP servers, which may write files too. */
  others: string;
}

export function matcherOf({ edit, shell, others }: Tools): string {
  return `^(${edit}|${shell}|${others})$`;
}

export function commandMatcherOf({ shell, others }: Tools): string {
  return `^(${shell}|${others})$`;
}

export function toolEvent(
  tools: Tools,
  name: unknown,
  given: unknown,
  cwd: string,
): HookEvent | undefined {
  const is = (kind: string) => new RegExp(`^(${kind})$`).test(textOf(name) ?? "");
  const input = fieldsOf(given);
  if (is(tools.shell)) return { type: "shell", command: textOf(input.command) ?? "" };
  const paths = is(tools.edit) ? pathsIn(given).map((path) => resolve(cwd, path)) : [];
  if (paths.length > 0) return { type: "edit", paths };
  const mayWrite = is(tools.edit) || (is(tools.others) && !is(".*countersign[-_]+[a-z_]+"));
  return mayWrite ? { type: "shell", command: "" } : undefined;
}

/** Signs, in a command or in what its client says of it, that something goes on after it. */
const GOES_ON =
  /background(?!":false)|still running|"async"|"detach":true|\b(nohup|setsid|disown)\b/i;
const AMPERSAND = /(?<![&|<>])&(?![&>])/;

/** The end of what `toolEvent` took for a command. */
export function toolEnd(event: HookEvent | undefined, ...told: unknown[]): HookEvent | undefined {
  const hasEnded =
    event?.type === "shell" &&
    !AMPERSAND.test(event.command) &&
    !GOES_ON.test(JSON.stringify(told));
  return hasEnded ? { type: "shell-end" } : undefined;
}

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$/gm;

function pathsIn(given: unknown): string[] {
  const input = fieldsOf(given);
  const { file_path, notebook_path, filePath, path, files } = input;
  const patch = textOf(input.patchText ?? input.input ?? input.command ?? given) ?? "";
  const patched = [...patch.matchAll(PATCHED_FILE)].map(([, file]) => file);
  return [file_path, notebook_path, filePath, path, files, patched]
    .flat()
    .flatMap((value) => textOf(value) ?? []);
}

export function cwdOf(payload: Fields): string {
  return resolve(textOf(payload.cwd) ?? ".");
}

export function heard(client: string, payload: Fields, event?: HookEvent): Heard | undefined {
  const id = textOf(payload.session_id ?? payload.sessionId);
  const conversation = { client, id, model: textOf(payload.model), cwd: cwdOf(payload) };
  return event && { conversation, event };
}

/** Without the fields that are undefined, and nothing where all are. */
export function output(fields: Fields): Fields | undefined {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return present.length > 0 ? Object.fromEntries(present) : undefined;
}
