import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { pathWithin } from "../base/paths.ts";
import type { Call } from "../store/workspace/workspace.ts";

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
