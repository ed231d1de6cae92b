import { createHash } from "node:crypto";
import { posix } from "node:path";
import { hasCode } from "../../base/errors.ts";
import type { Files } from "../../base/folder-files.ts";
import { requireSize } from "../../base/limits.ts";
import { byWeight, inPages } from "../../base/pages.ts";
import { erasedHashes } from "../../store/views/erased.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import {
  bundleIn,
  bundleReader,
  contentPath,
  EVENT_PATH,
  requireBundle,
  startBundle,
} from "./bundle.ts";
import { type GitAddress, type Mirror, openMirror } from "./mirror.ts";
import type { Replica } from "./replica.ts";
import { SpillingMap } from "./spilling-map.ts";

const COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

/** An empty file, which says that no commit under the ref holds that content. */
const purgedPath = (hash: string) => `purged/${hash.slice(0, 2)}/${hash}`;

/** A bundle under one ref of a git remote. Its cursors are commits, and "" while it has none. */
export async function openGitRemote(call: Call, address: GitAddress): Promise<Replica> {
  const { name } = address;
  const mirror = await openMirror(call.workspace.place, address);
  let tip = await mirror.fetch();
  const [files, asFetched] = [gitFiles(mirror, tip), gitFiles(mirror, tip)];
  let dropsHistory = false;
  if (tip) await requireBundle(files, name);

  /** The event files that differ between an earlier commit and the tip, in one of git's ways. */
  async function* changed(since: string | undefined, ways: string): AsyncGenerator<string> {
    if (!tip || since === tip) return;
    const compare = since
      ? ["diff-tree", "--no-renames", `--diff-filter=${ways}`, since]
      : ["ls-tree"];
    const listing = mirror.records([...compare, "-r", "-z", "--name-only", tip, "--", "events"]);
    for await (const path of listing) if (EVENT_PATH.test(path)) yield path;
  }

  return {
    ...bundleIn(files),
    name,
    // Judged by the trees and not by ancestry, so that a history which was cut back does no harm.
    async knows(cursor) {
      if (cursor === "") return true;
      if (!tip || !COMMIT.test(cursor)) return false;
      try {
        for await (const _ of changed(cursor, "D")) return false;
        return true;
      } catch (error) {
        if (hasCode(error, "GIT_FAILED")) return false;
        throw error;
      }
    },
    ...bundleReader(call, files, name, (since) => ({
      paths: changed(since, "AM"),
      cursor: () => tip ?? "",
    })),
    async dropContent(hashes) {
      const paths = hashes.map(contentPath);
      const unpurged = await files.lacks(hashes.map(purgedPath));
      dropsHistory = unpurged.length > 0 || (await files.lacks(paths)).length < paths.length;
      await files.remove(paths);
      await files.write(unpurged.map((path) => ({ path, bytes: Buffer.alloc(0) })));
    },
    async publish() {
      if (!tip) await startBundle(files);
      const commit = await files.commit();
      if (!commit) return;
      tip = await (tip && dropsHistory ? mirror.replace(commit, tip) : mirror.push(commit, tip));
    },
    async close() {
      try {
        // Also after a pull or a refused push: the fetch may have brought back what was erased.
        const erased = erasedHashes(await call.workspace.db.refresh()).map(contentPath);
        if ((await asFetched.lacks(erased)).length < erased.length) await mirror.remove();
      } finally {
        files.close();
        asFetched.close();
      }
    },
  };
}

const SCRATCH_REF = "refs/countersign/scratch";
const REMOVED = "";
/** Each import leaves a pack that all later commands search, so they are few and large. */
export const importSize = { bytes: 16 * 1024 * 1024, changes: 50_000 };

/** The files of a commit in the mirror. Writes become blobs, and are committed at the end. */
function gitFiles(mirror: Mirror, tip: string | undefined) {
  const [oids, changes] = [new SpillingMap(), new SpillingMap()];
  const listed = new Set<string>();
  const oidOf = (path: string) => changes.get(path) ?? oids.get(path);
  const unwritten = { blobs: new Map<string, Uint8Array>(), bytes: 0 };

  /** Writes the blobs that wait, then runs the commands. */
  function fastImport(commands: readonly string[] = []): Promise<string> {
    const blobs = [...unwritten.blobs.values()].flatMap((bytes) => [
      Buffer.from(`blob\ndata ${bytes.length}\n`),
      bytes,
    ]);
    Object.assign(unwritten, { blobs: new Map(), bytes: 0 });
    const input = Buffer.concat([...blobs, Buffer.from(commands.join("\n"))]);
    return mirror.text(["fast-import", "--quiet", "--depth=0"], input);
  }

  /** Lists only the folders that the paths are in, and each of them once. */
  async function locate(paths: readonly string[]): Promise<void> {
    const folders = paths.map((path) => (path.includes("/") ? `${posix.dirname(path)}/` : path));
    const wanted = [...new Set(folders)].filter((folder) => !listed.has(folder));
    if (!tip || wanted.length === 0) return;
    for await (const record of mirror.records(["ls-tree", "-z", tip, "--", ...wanted])) {
      const [, oid, path] = /^100\d+ blob (\w+)\t(.*)$/s.exec(record) ?? [];
      if (oid && path) oids.set(path, oid);
    }
    for (const folder of wanted) listed.add(folder);
  }

  const files: Files = {
    async *read(paths, mostBytes) {
      await locate(paths);
      const present = paths.map((path) => ({ path, oid: oidOf(path) })).filter(({ oid }) => oid);
      if (present.length === 0) return;
      if (present.some(({ oid = "" }) => unwritten.blobs.has(oid))) await fastImport();
      const oidLines = (some: typeof present) => some.map(({ oid }) => `${oid}\n`).join("");
      const sizes = await mirror.text(
        ["cat-file", "--batch-check=%(objectsize)"],
        oidLines(present),
      );
      const lines = sizes.split("\n");
      const sized = present.map((file, index) => ({ ...file, size: Number(lines[index]) }));
      for (const { path, size } of sized) requireSize(`${path} in the remote`, size, mostBytes);
      for await (const some of byWeight(sized, ({ size }) => size)) {
        // With an empty format, each blob stands between two newlines.
        const output = await mirror.run(["cat-file", "--batch=", "--buffer"], oidLines(some));
        let start = 1;
        for (const { path, size } of some) {
          yield { path, bytes: output.subarray(start, start + size) };
          start += size + 2;
        }
      }
    },
    async lacks(paths) {
      await locate(paths);
      return paths.filter((path) => !oidOf(path));
    },
    async write(all) {
      for (const { path, bytes } of all) {
        const oid = createHash(mirror.objectFormat())
          .update(`blob ${bytes.length}\0`)
          .update(bytes)
          .digest("hex");
        changes.set(path, oid);
        unwritten.blobs.set(oid, bytes);
        unwritten.bytes += bytes.length;
      }
      if (unwritten.bytes > importSize.bytes) await fastImport();
    },
    async remove(paths) {
      await locate(paths);
      for (const path of paths.filter(oidOf)) changes.set(path, REMOVED);
    },
  };

  return {
    ...files,
    /** The last of the commits that make all changes on the tip, if there are any. It has no ref. */
    async commit(): Promise<string | undefined> {
      let last: string | undefined;
      // In order of their paths, so that each commit of a long series rewrites few folders.
      for (const some of inPages(changes.sortedBy("key"), importSize.changes)) {
        const parent = last ?? tip;
        const made = await fastImport([
          `commit ${SCRATCH_REF}`,
          "mark :1",
          `committer Countersign <countersign@localhost> ${Math.floor(Date.now() / 1000)} +0000`,
          "data <<END\nSync the ledger\nEND",
          ...(parent ? [`from ${parent}`] : []),
          ...some.map(([path, oid]) => (oid === REMOVED ? `D ${path}` : `M 100644 ${oid} ${path}`)),
          `\nget-mark :1\nreset ${SCRATCH_REF}\n`,
        ]);
        last = made.trim();
      }
      return last;
    },
    close(): void {
      oids.close();
      changes.close();
    },
  };
}
