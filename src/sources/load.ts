import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fail, messageOf } from "../base/errors.ts";
import type { SourceModule } from "./module.ts";
import type { Source } from "./settings.ts";

const builtIn = new Map<string, () => Promise<{ default: SourceModule }>>([
  ["git", () => import("./git/module.ts")],
  ["files", () => import("./files/module.ts")],
  ["github", () => import("./github/module.ts")],
  ["linear", () => import("./linear/module.ts")],
]);

export async function loadModule(
  source: Pick<Source, "module" | "package" | "command" | "declaration">,
): Promise<SourceModule> {
  const { module, command, declaration } = source;
  if (source.package) return packageModule(source.package);
  if (command && declaration) {
    return (await import("./process.ts")).processModule(command, declaration);
  }
  const load =
    builtIn.get(module) ??
    fail(
      "NOT_FOUND",
      `There is no source module "${module}".`,
      `Name one of ${[...builtIn.keys()].join(", ")}, or supply your own with --package or --process.`,
    );
  return (await load()).default;
}

const HINT =
  "Name an installed package, or a file such as ./tickets.js, that exports a source module.";

/** Once, when the source is added: where a later command is run cannot change what is loaded. */
export function resolvePackage(given: string, cwd: string): string {
  try {
    const file = resolve(cwd, given);
    const isFile = statSync(file, { throwIfNoEntry: false })?.isFile();
    return createRequire(join(cwd, "index.js")).resolve(isFile ? file : given);
  } catch {
    return fail("NOT_FOUND", `"${given}" cannot be found from ${cwd}.`, HINT);
  }
}

export function packageModule(file: string): SourceModule {
  let exported: Partial<SourceModule> & { default?: Partial<SourceModule> };
  try {
    exported = createRequire(file)(file);
  } catch (error) {
    return fail("INVALID_MODULE", `${file} cannot be loaded: ${messageOf(error)}`, HINT);
  }
  const module = exported.default ?? exported;
  if (module.preflight && (module.pull ?? module.documents)) return module as SourceModule;
  return fail("INVALID_MODULE", `${file} needs a preflight, and pull or documents.`, HINT);
}
