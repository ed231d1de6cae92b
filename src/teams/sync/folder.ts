import { statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { CountersignError, fail } from "../../base/errors.ts";
import { folderFiles } from "../../base/folder-files.ts";
import { openBundle, requireBundle, writeManifest } from "./bundle.ts";
import { LOOSE_FOLDERS } from "./loose.ts";
import type { Observer, Replica } from "./replica.ts";

/** To `read` changes nothing. To `write` makes a bundle if need be, or migrates an older one. */
export async function openFolder(
  observer: Observer,
  root: string,
  purpose: "read" | "write",
): Promise<Replica> {
  const files = folderFiles(root);
  if (purpose === "write") {
    await mkdir(root, { recursive: true });
    if (files.list(".").length === 0) await writeManifest(files);
  } else if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    fail(
      "NOT_FOUND",
      `${root} is not a folder.`,
      "Name a bundle's folder; unpack an archive first. For a file of rules, use `countersign fact import`.",
    );
  }
  const format = await requireBundle(files, root);
  const bundle = await openBundle(observer, files, root);
  if (purpose === "write") {
    await bundle.migrate(format);
    await files.sweep(LOOSE_FOLDERS);
  }
  return bundle;
}

/** For a `catch`: what the file system refuses is the user's to mend, and no fault of the store. */
export function refuseFileError(error: unknown): never {
  if (!(error instanceof Error && "syscall" in error && "path" in error)) throw error;
  throw new CountersignError(
    "FOLDER_UNAVAILABLE",
    error.message,
    "Check the path, its permissions and the free space, then run it again: it goes on from there.",
    { cause: error },
  );
}
