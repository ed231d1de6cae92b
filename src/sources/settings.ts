import { rm } from "node:fs/promises";
import * as z from "zod";
import { CountersignError, fail, messageOf } from "../base/errors.ts";
import { hashJson } from "../base/hash.ts";
import { shortName } from "../runners/declaration.ts";
import type { refusal } from "../store/workspace/fields.ts";
import { homePath, namesIn, readSettings, writeSettings } from "../store/workspace/home.ts";
import { storeIdOf } from "../store/workspace/place.ts";
import type { Call, Workspace } from "../store/workspace/workspace.ts";
import { moduleDeclaration } from "./declaration.ts";
import type { Connection, Setting } from "./module.ts";

/** A file for each source of a store, in the user's own folder. Nothing else can enable a module. */

const source = z.object({
  name: shortName,
  module: shortName,
  place: z.string(),
  options: z.record(z.string(), z.string()),
  /** Tells this machine's copy of the place from a teammate's. */
  copy: z.string(),
  record: z.string().optional(),
  staleAfterSeconds: z.number().positive().optional(),
  package: z.string().optional(),
  command: z.array(z.string()).optional(),
  declaration: moduleDeclaration.optional(),
});
export type Source = z.output<typeof source>;

export const sourcesFolder = ({ place }: Workspace, ...parts: string[]) =>
  homePath("sources", storeIdOf(place), ...parts);

/** Names its lease and cursors, so that a source which is pointed elsewhere starts afresh. */
export function keyOf({ name, module, place, options }: Source): string {
  return `source:${hashJson([name, module, place, options]).slice(0, 32)}`;
}

export const sourceNames = (workspace: Workspace) => namesIn(sourcesFolder(workspace));

export async function findSource(workspace: Workspace, name: string): Promise<Source | undefined> {
  const found = await readSettings(sourcesFolder(workspace, `${name}.json`), source);
  return found && { ...found, name };
}

export async function sourceNamed(workspace: Workspace, name: string): Promise<Source> {
  return (await findSource(workspace, name)) ?? noSuchSource(name, await sourceNames(workspace));
}

/** The one that is named, or else all. */
export async function chosenNames(workspace: Workspace, name?: string): Promise<string[]> {
  const names = await sourceNames(workspace);
  if (name === undefined) return names;
  return names.includes(name) ? [name] : noSuchSource(name, names);
}

export function saveSource(workspace: Workspace, saved: Source): Promise<void> {
  return writeSettings(sourcesFolder(workspace, `${saved.name}.json`), saved);
}

export async function deleteSource(workspace: Workspace, name: string): Promise<void> {
  for (const ending of ["json", "error"]) {
    await rm(sourcesFolder(workspace, `${name}.${ending}`), { force: true });
  }
}

function noSuchSource(name: string, names: string[]): never {
  return fail(
    "NOT_FOUND",
    `There is no source "${name}" here.`,
    `${names.length > 0 ? `Name one of ${names.join(", ")}, or add` : "Add"} it with \`countersign source add\`.`,
  );
}

export function connectionTo(source: Source, call: Pick<Call, "signal" | "report">): Connection {
  const { name, place, options } = source;
  const report = (line: string) => call.report(`${name}: ${concealed(line, source)}`);
  return { name, place, options, signal: call.signal, report };
}

export type Failure = z.output<typeof refusal>;

/** Whatever a module threw, with the source's secrets left out. */
export function failureOf(thrown: unknown, setting?: Setting): Failure {
  const wayOut = "Mend the cause, then pull again. What arrived before it is kept.";
  const other = { code: "SOURCE_FAILED", message: messageOf(thrown), hint: wayOut };
  const { code, message, hint } = thrown instanceof CountersignError ? thrown : other;
  return { code, message: setting ? concealed(message, setting) : message, hint };
}

export function concealed(text: string, { options }: Setting): string {
  return Object.entries(options).reduce((rest, [option, variable]) => {
    const secret = option.endsWith("-env") && process.env[variable]?.trim();
    return secret ? rest.replaceAll(secret, `[${variable}]`) : rest;
  }, text);
}
