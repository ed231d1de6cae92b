import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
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
import { open, rm, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { fail } from "./errors.ts";
import { requireSize } from "./limits.ts";
import { inPages } from "./pages.ts";
import { renameOver } from "./retry.ts";

const TEMPORARY = ".countersign-tmp-";
const ABANDONED_MS = 60 * 60 * 1000;
const WRITES_AT_ONCE = 128;

const syncData = promisify(fdatasync);

export type FolderFiles = ReturnType<typeof folderFiles>;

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

  /** Also refuses a link that was put there after `look`, where the platform can. */
  const flags = (wanted: number) => wanted | constants.O_NOFOLLOW;

  function makeRoomFor(path: string): void {
    const parent = posix.dirname(path);
    if (!folders.has(parent) && !look(parent, "folder")) {
      mkdirSync(join(root, parent), { recursive: true });
    }
    unsynced.add(parent).add(posix.dirname(parent));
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
      throw error instanceof Error ? Object.assign(error, { path }) : error;
    }
  }

  const files: Files = {
    async *read(paths, mostBytes) {
      for (const path of paths) {
        const stats = look(path, "file");
        if (!stats) continue;
        requireSize(join(root, path), stats.size, mostBytes);
        yield { path, bytes: readFileSync(join(root, path)) };
      }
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
    /** The paths in a folder, without hidden ones. */
    list(folder: string): string[] {
      const names = folder === "." || look(folder, "folder") ? readdirSync(join(root, folder)) : [];
      return names.filter((name) => !name.startsWith(".")).map((name) => posix.join(folder, name));
    },
    /** Up to `most` bytes of a file, one to a character. */
    async slice(path: string, start: number, most: number): Promise<string> {
      const length = Math.min(most, (look(path, "file")?.size ?? 0) - start);
      if (length <= 0) return "";
      const file = await open(join(root, path), flags(constants.O_RDONLY));
      const read = file.read(Buffer.alloc(length), 0, length, start);
      const { buffer, bytesRead } = await read.finally(() => file.close());
      return buffer.toString("latin1", 0, bytesRead);
    },
    async append(path: string, text: string): Promise<void> {
      if (!look(path, "file")) makeRoomFor(path);
      const flag = flags(constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND);
      await writeFile(join(root, path), text, { flag, flush: true });
    },
    /** Makes the names of the files written so far durable. Windows cannot open a folder for that. */
    async syncFolders(): Promise<void> {
      for (const some of inPages(process.platform === "win32" ? [] : unsynced, WRITES_AT_ONCE)) {
        await Promise.all(some.map((path) => syncFolder(join(root, path))));
      }
      unsynced.clear();
    },
    /** Removes what writers that were cut off left behind. */
    async sweep(): Promise<void> {
      for (const name of readdirSync(root).filter((each) => each.startsWith(TEMPORARY))) {
        const age = Date.now() - (look(name, "file")?.mtimeMs ?? Date.now());
        if (age > ABANDONED_MS) await rm(join(root, name), { force: true });
      }
    },
  };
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
  lacks(paths: readonly string[]): Promise<string[]>;
  write(files: readonly File[]): Promise<void>;
  remove(paths: readonly string[]): Promise<void>;
}
