import { existsSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { fail } from "../base/errors.ts";
import { pathWithin } from "../base/paths.ts";
import { homePath, namesIn, readSettings, writeSettings } from "../store/workspace/home.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { addedDeclaration, type Declaration, FIXTURE, shortName } from "./declaration.ts";

/** The current revision of each runner, a file for each. Nothing is ever run from anywhere else. */

const fileOf = (name: string) => homePath("runners", `${name}.json`);

export async function findRunner(given: string): Promise<Declaration | undefined> {
  const name = shortName.safeParse(given).data;
  if (name === FIXTURE.name) return FIXTURE;
  const runner = name && (await readSettings(fileOf(name), addedDeclaration));
  return runner ? { ...runner, name } : undefined;
}

/** Without a name, the fixture runner: nothing is sent to a model unless it is asked for. */
export async function runnerNamed(name = FIXTURE.name): Promise<Declaration> {
  return (await findRunner(name)) ?? noSuchRunner(name);
}

export async function runnerNames(): Promise<string[]> {
  return [...new Set([FIXTURE.name, ...(await namesIn(homePath("runners")))])];
}

export async function noSuchRunner(name: string): Promise<never> {
  return fail(
    "NOT_FOUND",
    `There is no runner "${name}" on this machine.`,
    `Name one of ${(await runnerNames()).join(", ")}, or add it with \`countersign runner add\`.`,
  );
}

export function saveRunner(runner: Declaration): Promise<void> {
  return writeSettings(fileOf(runner.name), runner);
}

export function deleteRunner(name: string): Promise<void> {
  return rm(fileOf(name), { force: true });
}

const SCRIPT = /^(\.\.?[\\/]\S+|[\w.\\/-]+\.([cm]?[jt]s|py|rb|sh))$/;

/** A program starts in an empty folder, and must not be whatever has the same path in another project. */
export function pinFiles(command: readonly string[], { cwd, workspace, report }: Call): string[] {
  return command.map((word, index) => {
    const path = resolve(cwd, word);
    if (!(index === 0 ? /[\\/]/ : /[\\/.]/).test(word)) return word;
    if (!existsSync(path) || !statSync(path).isFile()) {
      if (SCRIPT.test(word) && !existsSync(path))
        report(`There is no file ${word} here. If it is one, add this again once it exists.`);
      return word;
    }
    if (pathWithin(workspace.place.root, path)) {
      report(`${word} is inside this project, so a pull can change what is run.`);
    }
    return path;
  });
}
