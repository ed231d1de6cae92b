import { statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { hostname } from "node:os";
import { CountersignError, fail } from "../../base/errors.ts";
import { folderFiles } from "../../base/folder-files.ts";
import { sha256 } from "../../base/hash.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { bundleIn, requireBundle, startBundle } from "./bundle.ts";
import { bundleReader } from "./bundle-reader.ts";
import { announce, gainAfter, hasJournal, knowsCursor } from "./journal.ts";
import type { Replica } from "./replica.ts";

/** To `read` changes nothing. To `export` makes a bundle if need be, and to `share` a journal too. */
export async function openFolder(
  call: Call,
  root: string,
  purpose: "read" | "export" | "share",
): Promise<Replica> {
  const files = folderFiles(root);
  const writer = sha256(`${hostname()} ${call.workspace.place.store}`).slice(0, 16);
  if (purpose !== "read") {
    await mkdir(root, { recursive: true });
    if (files.list(".").length === 0) await startBundle(files);
  } else if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    fail(
      "NOT_FOUND",
      `${root} is not a folder.`,
      "Name a bundle's folder; unpack an archive first.",
    );
  }
  await requireBundle(files, root);
  if (purpose !== "read") await files.sweep();
  if (purpose === "share" && !hasJournal(files, writer)) await announce(files, writer, []);

  const bundle = bundleIn(files);
  return {
    ...bundle,
    name: root,
    knows: (cursor) => knowsCursor(files, cursor),
    ...bundleReader(call, files, root, (cursor) => gainAfter(files, cursor)),
    publish: () => files.syncFolders(),
    async putEvents(events, from) {
      const ids = events.map(({ id }) => id);
      if (hasJournal(files)) await announce(files, writer, ids);
      return bundle.putEvents(events, from);
    },
  };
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
