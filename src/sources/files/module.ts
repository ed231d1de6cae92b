import { once } from "node:events";
import { realpath, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { fail, messageOf } from "../../base/errors.ts";
import { readOnlyDeclaration } from "../declaration.ts";
import type { SourceModule } from "../module.ts";
import { IGNORE_FILES, isPassedOver, listDocuments } from "./walk.ts";

export default {
  declaration: readOnlyDeclaration({
    connectorType: "files",
    description: "The Markdown and text files of a folder on this machine.",
    accessModes: ["local_sync"],
    options: {},
    preflight: "Lists the folder.",
    freshness: {
      watermarkBasis: "source_content",
      staleAfterSeconds: 24 * 60 * 60,
      refreshBeforeExternalAction: false,
    },
    reads: "Each version of each file that a pull finds.",
    correction: "Edit the file; Countersign never writes to the folder.",
    question: "What do the notes say, and what changed in them?",
    gapBehaviour: "The files may have been edited since.",
  }),

  async configure({ place = ".", options, cwd }) {
    return { place: await realpath(await requireFolder(resolve(cwd, place))), options };
  },

  async preflight(connection) {
    await requireFolder(connection.place);
    return `Markdown and text files: ${(await listDocuments(connection)).length}.`;
  },

  async *documents(connection) {
    await requireFolder(connection.place);
    yield* await listDocuments(connection);
  },

  async watch({ place, signal, report }, changed) {
    const { watch } = await import("chokidar");
    const watcher = watch(place, {
      ignoreInitial: true,
      followSymlinks: false,
      ignored: (path) =>
        path !== place && isPassedOver(basename(path)) && !IGNORE_FILES.includes(basename(path)),
    });
    // "ready" covers what was saved between the first pull and the start of the watch.
    watcher.on("all", changed).on("ready", changed);
    watcher.on("error", (error) =>
      report(`changes may wait for the next pull: ${messageOf(error)}`),
    );
    if (!signal.aborted) await once(signal, "abort");
    await watcher.close();
  },
} satisfies SourceModule;

async function requireFolder(folder: string): Promise<string> {
  if ((await stat(folder).catch(() => undefined))?.isDirectory()) return folder;
  return fail(
    "NOT_FOUND",
    `${folder} is not a folder.`,
    "Name one that exists; if it is on a drive, connect that. None of its files counts as deleted.",
  );
}
