import { rm } from "node:fs/promises";
import * as z from "zod";
import { fail } from "../base/errors.ts";
import { hashJson } from "../base/hash.ts";
import { shortName } from "../runners/declaration.ts";
import { homePath, namesIn, readSettings, writeSettings } from "../store/workspace/home.ts";
import { storeIdOf } from "../store/workspace/place.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { moduleDeclaration } from "./declaration.ts";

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

export function sourceNames(workspace: Workspace): Promise<string[]> {
  return namesIn(sourcesFolder(workspace));
}

export async function findSource(workspace: Workspace, name: string): Promise<Source | undefined> {
  const found = await readSettings(sourcesFolder(workspace, `${name}.json`), source);
  return found && { ...found, name };
}

export async function sourceNamed(workspace: Workspace, name: string): Promise<Source> {
  return (await findSource(workspace, name)) ?? noSuchSource(workspace, name);
}

/** The one that is named, or else all. */
export async function chosenNames(workspace: Workspace, name?: string): Promise<string[]> {
  const names = await sourceNames(workspace);
  if (name === undefined) return names;
  return names.includes(name) ? [name] : noSuchSource(workspace, name);
}

export function saveSource(workspace: Workspace, saved: Source): Promise<void> {
  return writeSettings(sourcesFolder(workspace, `${saved.name}.json`), saved);
}

export async function deleteSource(workspace: Workspace, name: string): Promise<void> {
  for (const ending of ["json", "error"]) {
    await rm(sourcesFolder(workspace, `${name}.${ending}`), { force: true });
  }
}

async function noSuchSource(workspace: Workspace, name: string): Promise<never> {
  const names = await sourceNames(workspace);
  return fail(
    "NOT_FOUND",
    `There is no source "${name}" here.`,
    `${names.length > 0 ? `Name one of ${names.join(", ")}, or add` : "Add"} it with \`countersign source add\`.`,
  );
}
