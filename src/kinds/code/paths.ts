import { decodeExactly } from "../../base/text.ts";

// Git names files with bytes; the ledger holds Unicode. A name that is not UTF-8 is spelled with
// U+FFFD and two hex digits for each byte above 127, and so is one that looks like that spelling.
const ESCAPED_BYTE = /\uFFFD([89a-f][0-9a-f])/;

function pathFromBytes(bytes: Buffer): string {
  const name = decodeExactly(bytes);
  if (name !== undefined && !ESCAPED_BYTE.test(name)) return name;
  return bytes
    .toString("latin1")
    .replace(/[\x80-\xff]/g, (byte) => `\uFFFD${byte.charCodeAt(0).toString(16)}`);
}

function pathToBytes(path: string): Buffer {
  const parts = path.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 ? "hex" : "utf8")));
}

/** The fields of git's `-z` output. */
export function fromNulSeparated(output: Buffer): string[] {
  const fields = output.toString("latin1").split("\0").slice(0, -1);
  return fields.map((field) => pathFromBytes(Buffer.from(field, "latin1")));
}

export function toNulSeparated(paths: readonly string[]): Buffer {
  return Buffer.concat(paths.map((path) => pathToBytes(`${path}\0`)));
}

/** C-style quoting, for the inputs of git that have no `-z`. */
export function quotedPath(path: string): string {
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${pathToBytes(path)
    .toString("latin1")
    .replace(/[^\w./-]/g, octal)}"`;
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

export function listPaths(paths: readonly string[], most = 5): string {
  const more = paths.length - most;
  return paths.slice(0, most).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** More paths than this would not fit on every system's command line. */
const NAMED_PATHS = 100;

/** The paths as arguments of git, or none, which means all, where they cannot be named. */
export function pathspecs(paths: readonly string[]): readonly string[] {
  return paths.length <= NAMED_PATHS && !paths.join().includes("\uFFFD") ? paths : [];
}

export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
