import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { hostname } from "node:os";
import * as z from "zod";
import { CountersignError, fail } from "../../base/errors.ts";
import { type FolderFiles, folderFiles } from "../../base/folder-files.ts";
import { sha256 } from "../../base/hash.ts";
import { jsonIn } from "../../base/json.ts";
import { eventId } from "../../store/ledger/event.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import {
  bundleIn,
  bundleReader,
  EVENT_PATH,
  eventPath,
  type Gain,
  idAt,
  requireBundle,
  startBundle,
} from "./bundle.ts";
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

/**
 * Tells the readers of a shared folder what is new, so that they need not list it. Each writer
 * appends to a file of its own, since file-sharing services cannot merge two changes to one.
 */

const JOURNAL = "journal";
/** Each line ends in a random UUID, by which a cursor knows the journal that it was taken from. */
const MARK_BYTES = 37;
/** Many times the longest line, which announces one page. */
const READ_BYTES = 1024 * 1024;

const folderCursor = z.object({
  ends: z.record(z.string(), z.object({ offset: z.int().min(MARK_BYTES), mark: z.string() })),
  /** Announced, but not there yet: their writer is at work, or the folder is still being copied. */
  awaited: z.array(eventId),
});
type FolderCursor = z.output<typeof folderCursor>;

function hasJournal(files: FolderFiles, writer?: string): boolean {
  return files.list(JOURNAL).some((path) => !writer || path === `${JOURNAL}/${writer}`);
}

/** Written before the files, so that a crash cannot leave a file that the journal lacks. */
export function announce(files: FolderFiles, writer: string, ids: readonly string[]) {
  // The leading space separates it from a line that was cut off.
  return files.append(`${JOURNAL}/${writer}`, ` ${[...ids, randomUUID()].join(" ")}\n`);
}

export async function knowsCursor(files: FolderFiles, cursor: string): Promise<boolean> {
  const ends = Object.entries(folderCursor.safeParse(jsonIn(cursor)).data?.ends ?? {});
  const journals = files.list(JOURNAL);
  for (const [path, { offset, mark }] of ends) {
    const found =
      journals.includes(path) && (await files.slice(path, offset - MARK_BYTES, MARK_BYTES));
    if (found !== mark) return false;
  }
  return ends.length > 0;
}

export function gainAfter(files: FolderFiles, cursor?: string): Gain {
  const { ends, awaited }: FolderCursor =
    cursor === undefined ? { ends: {}, awaited: [] } : folderCursor.parse(JSON.parse(cursor));
  const absent = new Set<string>();

  async function present(ids: string[]): Promise<string[]> {
    const lacking = new Set(await files.lacks(ids.map(eventPath)));
    for (const path of lacking) absent.add(idAt(path));
    return ids.map(eventPath).filter((path) => !lacking.has(path));
  }

  async function* paths(): AsyncGenerator<string> {
    yield* await present(awaited);
    for (const path of files.list(JOURNAL)) {
      for (let offset = ends[path]?.offset ?? 0; ; ) {
        const read = await files.slice(path, offset, READ_BYTES);
        const lines = read.slice(0, read.lastIndexOf("\n") + 1);
        if (lines.length < MARK_BYTES) break;
        yield* await present(lines.match(/[0-9a-f]{64}/g) ?? []);
        offset += lines.length;
        ends[path] = { offset, mark: lines.slice(-MARK_BYTES) };
      }
    }
    if (cursor === undefined) yield* everyEvent(files);
  }

  return { paths: paths(), cursor: () => JSON.stringify({ ends, awaited: [...absent] }) };
}

function* everyEvent(files: FolderFiles): Generator<string> {
  for (const shard of files.list("events").filter((path) => /\/[0-9a-f]{2}$/i.test(path))) {
    yield* files.list(shard).filter((path) => EVENT_PATH.test(path));
  }
}
