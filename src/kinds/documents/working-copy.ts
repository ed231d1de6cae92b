import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join, parse, resolve } from "node:path";
import * as z from "zod";
import { CountersignError, fail, hasCode, messageOf, unless } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { limits, readUpTo, requireSize } from "../../base/limits.ts";
import { pathWithin } from "../../base/paths.ts";
import { isText } from "../../base/text.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { refuseWithheld } from "../../trust/secrets/withheld.ts";
import { loadDocument } from "./load.ts";
import { fileSubject } from "./observe.ts";

export const pathInput = z.string().regex(/^[^\0]+$/, "must be a path");

/** A file in the project is known by its path from the root, so every clone agrees on it. */
export async function identify({ place }: Workspace, file: string) {
  const real = await realPathOf(file);
  const path = pathWithin(await realpath(place.root), real) ?? real;
  return { source: "file", identity: path.normalize(), path };
}

/** Also of a file yet to be made, whose folder may be a link or go by another name. */
async function realPathOf(file: string): Promise<string> {
  const real = await unless(["ENOENT"], realpath(file));
  if (real || dirname(file) === file) return real ?? file;
  return join(await realPathOf(dirname(file)), basename(file));
}

export function workingCopyOf(file: string): string {
  return hashJson(["working copy", file]);
}

/** The id of the document that a file was imported as. */
export async function documentAt(workspace: Workspace, cwd: string, path: string): Promise<string> {
  const id = workingCopyOf(fileSubject(await identify(workspace, resolve(cwd, path))));
  if (loadDocument(await workspace.db.including(), id)) return id;
  return fail(
    "NOT_FOUND",
    `"${path}" is neither a document's id nor a file that was imported.`,
    "`countersign doc list` lists documents, and `countersign doc import <path>` starts one from a file.",
  );
}

/** The exact bytes of a text file. `path` is as the user typed it, which is how errors name it. */
export async function readTextFile(cwd: string, path: string) {
  try {
    const file = resolve(cwd, path);
    const { size, mtime } = await stat(file);
    requireSize(path, size, limits.documentBytes);
    const bytes = await readTextStream(createReadStream(file), path);
    await refuseWithheld(file, path);
    return { bytes, modifiedAt: mtime };
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    if (hasCode(error, "ENOENT", "ENOTDIR")) {
      fail("NOT_FOUND", `There is no file ${path}.`, `Paths start from ${cwd}.`);
    }
    if (hasCode(error, "EISDIR")) fail("INVALID_INPUT", `${path} is a folder.`, "Name one file.");
    return fail(
      "INVALID_INPUT",
      `${path} cannot be read: ${messageOf(error)}`,
      "Check its access.",
    );
  }
}

export async function readTextStream(stream: AsyncIterable<Buffer>, name: string): Promise<Buffer> {
  const bytes = await readUpTo(stream, name, limits.documentBytes);
  if (isText(bytes)) return bytes;
  return fail(
    "INVALID_INPUT",
    `${name} is binary, or text in another encoding than UTF-8.`,
    "Nothing was stored. If it is text, save it as UTF-8 and try again.",
  );
}

const FRONT_MATTER = /^---[ \t]*$(.*?)^(?:---|\.\.\.)[ \t]*$/ms;
const SEARCHED_CHARACTERS = 20_000;

/** The front matter's `title`, else the heading that opens the text, else the file's name. */
export async function titleOf(path: string, body: string): Promise<string> {
  const start = body.slice(0, SEARCHED_CHARACTERS).trimStart();
  const [block = "", fields = ""] = (start.startsWith("---") && FRONT_MATTER.exec(start)) || [];
  const heading = /^#{1,6}[ \t]+(.+)/.exec(start.slice(block.length).trimStart())?.[1];
  const title = (fields && (await declaredTitle(fields))) || heading?.trim() || parse(path).name;
  return title.slice(0, limits.titleCharacters).toWellFormed();
}

/** A fault in another field spoils nothing, and `1.10` stays text. */
async function declaredTitle(fields: string): Promise<string | undefined> {
  const { parseDocument } = await import("yaml");
  const yaml = parseDocument(fields.replace(/\r\n?/g, "\n"), { schema: "failsafe" });
  const title = ["title", "Title", "TITLE"].map((name) => yaml.get(name)).find(Boolean);
  return typeof title === "string" ? title.replace(/\s+/g, " ").trim() : undefined;
}
