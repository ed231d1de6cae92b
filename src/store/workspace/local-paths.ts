import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute } from "node:path";
import { homePath } from "./home.ts";
import type { Place } from "./place.ts";

/** The ledger travels, and an absolute path would tell everyone this machine's users and folders. */

const ELSEWHERE = "…/";

/** An absolute path becomes its last name. Anything else stays. */
export function withoutFolders(path: string): string {
  return isAbsolute(path) ? ELSEWHERE + basename(path) : path;
}

export function hasLostFolders(path: string): boolean {
  return path.startsWith(ELSEWHERE);
}

/** For what programs print, where only a known folder can be told from a route or a pattern. */
export function withoutLocalPaths({ root, store }: Place, text: string): string {
  const folders = [
    [root, "."],
    [store, "<store>"],
    [homePath(), "<settings>"],
    [homedir(), "~"],
    [tmpdir(), "<tmp>"],
    [dirname(process.execPath), "…"],
  ] as const;
  return folders
    .filter(([folder]) => dirname(folder) !== folder)
    .sort(([a], [b]) => b.length - a.length)
    .reduce((rest, [folder, name]) => rest.replace(wholePath(folder), name), text);
}

/** Not as a part of another path. A colour code may stand right before it. */
function wholePath(folder: string): RegExp {
  const literal = folder.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  return new RegExp(String.raw`(?:(?<![\w.~-])|(?<=\[[\d;]*m))${literal}(?![\w-]|\.\w)`, "g");
}
