import { randomUUID } from "node:crypto";
import {
  closeSync,
  type Dirent,
  fdatasync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { open, rm, rmdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { fail, hasCode } from "./errors.ts";
import { requireSize } from "./limits.ts";
import { inPages } from "./pages.ts";
import { renameOver } from "./retry.ts";

const TEMPORARY = ".countersign-tmp-";
const ABANDONED_MS = 60 * 60 * 1000;
const WRITES_AT_ONCE = 128;

const syncData = promisify(fdatasync);

/** The files under a folder. No link is followed, so no path reaches outside it. */
export function folderFiles(root: string) {
  const folders = new Set(["."]);
  const unsynced = new Set<string>();

  /** Nothing if it is absent. It refuses whatever is not of the expected sort, here or above. */
  function look(path: string, sort: "file" | "folder"): Stats | undefined {
    const parent = posix.dirname(path);
    if (!folders.has(parent) && !look(parent, "folder")) return undefined;
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (stats && !(sort === "file" ? stats.isFile() : stats.isDirectory())) {
      fail(
        "INVALID_INPUT",
        `${join(root, path)} is ${stats.isSymbolicLink() ? "a link" : `not a plain ${sort}`}.`,
        "A bundle holds only plain files and folders. Remove it, or copy the bundle again.",
      );
    }
    if (stats && sort === "folder") folders.add(path);
    return stats;
  }

  /** Without hidden ones. Another writer may remove a folder at any time. */
  function entriesIn(folder: string): Dirent[] {
    if (folder !== "." && !look(folder, "folder")) return [];
    const entries = unlessGone(() => readdirSync(join(root, folder), { withFileTypes: true }));
    return (entries ?? []).filter(({ name }) => !name.startsWith("."));
  }

  const list = (folder: string) => entriesIn(folder).map(({ name }) => posix.join(folder, name));

  function* filesUnder(folder: string): Generator<string> {
    for (const entry of entriesIn(folder)) {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) yield* filesUnder(path);
      else if (entry.isFile() || look(path, "file")) yield path;
    }
  }

  function makeRoomFor(path: string): void {
    const parent = posix.dirname(path);
    if (!folders.has(parent) && !look(parent, "folder")) {
      mkdirSync(join(root, parent), { recursive: true });
    }
    for (let folder = path; folder !== "."; ) unsynced.add((folder = posix.dirname(folder)));
  }

  /** A small write is not worth a trip to another thread. Many syncs at once share the disk's wait. */
  async function writeOne({ path, bytes }: File): Promise<void> {
    makeRoomFor(path);
    const temporary = join(root, TEMPORARY + randomUUID());
    const file = openSync(temporary, "wx");
    try {
      try {
        writeFileSync(file, bytes);
        await syncData(file);
      } finally {
        closeSync(file);
      }
      await renameOver(temporary, join(root, path));
    } catch (error) {
      rmSync(temporary, { force: true });
      // An error on a descriptor names no file, and would pass for a fault of the store.
      if (!(error instanceof Error) || "path" in error) throw error;
      throw Object.assign(error, { path, message: `${error.message} '${join(root, path)}'` });
    }
  }

  const files: Files = {
    async *read(paths, mostBytes) {
      for (const path of paths) {
        const stats = look(path, "file");
        if (!stats) continue;
        requireSize(join(root, path), stats.size, mostBytes);
        const bytes = unlessGone(() => readFileSync(join(root, path)));
        if (bytes) yield { path, bytes };
      }
    },
    async *walk(all) {
      for (const folder of all) yield* filesUnder(folder);
    },
    /** Windows cannot open a folder for that. */
    async sync() {
      for (const some of inPages(process.platform === "win32" ? [] : unsynced, WRITES_AT_ONCE)) {
        await Promise.all(some.map((path) => syncFolder(join(root, path))));
      }
      unsynced.clear();
    },
    lacks: async (paths) => paths.filter((path) => !look(path, "file")),
    async write(all) {
      for (const some of inPages(all, WRITES_AT_ONCE)) await Promise.all(some.map(writeOne));
    },
    async remove(paths) {
      for (const path of paths) if (look(path, "file")) await rm(join(root, path), { force: true });
    },
  };

  return {
    ...files,
    list,
    /** Removes what writers that were cut off left behind, and the empty folders among `emptied`. */
    async sweep(emptied: readonly string[]): Promise<void> {
      for (const name of readdirSync(root).filter((each) => each.startsWith(TEMPORARY))) {
        const age = Date.now() - (look(name, "file")?.mtimeMs ?? Date.now());
        if (age > ABANDONED_MS) await rm(join(root, name), { force: true });
      }
      for (const folder of emptied.filter((each) => look(each, "folder"))) {
        // It refuses whatever is not an empty folder.
        for (const path of [...list(folder), folder]) await rmdir(join(root, path)).catch(() => {});
      }
    },
  };
}

function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

export interface File {
  path: string;
  bytes: Uint8Array;
}

/** Where a bundle's files are kept. Paths are relative, with forward slashes. */
export interface Files {
  /** Those that exist, in order. One that is larger than `mostBytes` is refused unread. */
  read(paths: readonly string[], mostBytes: number): AsyncIterable<File>;
  /** The files at any depth under the folders. Those written since opening may be left out. */
  walk(folders: readonly string[]): AsyncIterable<string>;
  lacks(paths: readonly string[]): Promise<string[]>;
  write(files: readonly File[]): Promise<void>;
  remove(paths: readonly string[]): Promise<void>;
  /** Makes the names of the files written so far durable. */
  sync(): Promise<void>;
}
