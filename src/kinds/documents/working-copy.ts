import { realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { fail, unless } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { pathWithin } from "../../base/paths.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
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
