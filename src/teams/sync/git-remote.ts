import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { Files } from "../../base/folder-files.ts";
import { requireSize } from "../../base/limits.ts";
import { byWeight, inPages } from "../../base/pages.ts";
import { erasedHashes } from "../../store/views/erased.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { openBundle, requireBundle } from "./bundle.ts";
import { type GitAddress, type Mirror, openMirror } from "./mirror.ts";
import type { Replica } from "./replica.ts";
import { SpillingMap } from "./spilling-map.ts";

/** An empty file, which says that no commit under the ref holds that content. */
const purgedPath = (hash: string) => `purged/${hash.slice(0, 2)}/${hash}`;

/** A bundle under one ref of a git remote. Nothing changes there before `publish`. */
export async function openGitRemote(
  call: Call,
  address: GitAddress,
  isReadOnly = false,
): Promise<Replica> {
  const { name } = address;
  const mirror = await openMirror(call.workspace.place, address);
  const tip = await mirror.fetch();
  const [files, asFetched] = [gitFiles(mirror, tip), gitFiles(mirror, tip)];
  const format = tip ? await requireBundle(files, name) : 0;
  const bundle = await openBundle(call, files, name);
  if (!isReadOnly) await bundle.migrate(format);
  let dropsHistory = false;

  return {
    ...bundle,
    async dropContent(hashes) {
      const unpurged = await files.lacks(hashes.map(purgedPath));
      dropsHistory = (await bundle.dropContent(hashes)) || unpurged.length > 0;
      await files.write(unpurged.map((path) => ({ path, bytes: Buffer.alloc(0) })));
    },
    async publish() {
      await bundle.publish();
      const commit = await files.commit();
      if (commit)
        await (tip && dropsHistory ? mirror.replace(commit, tip) : mirror.push(commit, tip));
    },
    async close() {
      try {
        // Also after a pull or a refused push: the fetch may have brought back what was erased.
        const erased = erasedHashes(await call.workspace.db.refresh());
        if (erased.length > 0 && (await mayHold(erased))) await mirror.remove();
      } finally {
        files.close();
        asFetched.close();
      }
    },
  };

  /** What cannot be read may hold them, and a mirror is only a cache. */
  async function mayHold(hashes: readonly string[]): Promise<boolean> {
    const fetched = openBundle(call, asFetched, name);
    return fetched.then(({ holdsAny }) => holdsAny(hashes)).catch(() => true);
  }
}

const SCRATCH_REF = "refs/countersign/scratch";
const REMOVED = "";
/** Each import leaves a pack that all later commands search, so they are few and large. */
export const importSize = { bytes: 16 * 1024 * 1024, changes: 50_000 };

function parseBlob(blob = "") {
  const [oid = "", size] = blob.split(" ");
  return { oid, size: Number(size) };
}

/** The files of a commit in the mirror. Writes become blobs, and are committed at the end. */
function gitFiles(mirror: Mirror, tip: string | undefined) {
  // By path: the blob's id, a space and its size.
  const [fetched, changes] = [new SpillingMap(), new SpillingMap()];
  const listed = new Set<string>();
  const blobAt = (path: string) => changes.get(path) ?? fetched.get(path);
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

  /** The plain files that `ls-tree` gives, whose ids it keeps. */
  async function* list(args: readonly string[]): AsyncGenerator<string> {
    for await (const record of mirror.records(["ls-tree", "-z", "--long", ...args])) {
      const [, oid, size, path] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(record) ?? [];
      if (!oid || !path) continue;
      fetched.set(path, `${oid} ${size}`);
      yield path;
    }
  }

  /** Lists only the folders that the paths are in, and each of them once. */
  async function locate(paths: readonly string[]): Promise<void> {
    const folders = paths.map((path) => (path.includes("/") ? `${posix.dirname(path)}/` : path));
    const wanted = [...new Set(folders)].filter((folder) => !listed.has(folder));
    if (!tip || wanted.length === 0) return;
    for await (const _ of list([tip, "--", ...wanted]));
    for (const folder of wanted) listed.add(folder);
  }

  const files: Files = {
    async *walk(folders) {
      const passed = new Set<string>();
      for await (const path of tip ? list(["-r", tip, "--", ...folders]) : []) {
        passed.add(`${posix.dirname(path)}/`);
        yield path;
      }
      for (const folder of passed) listed.add(folder);
    },
    sync: async () => {},
    async *read(paths, mostBytes) {
      await locate(paths);
      const present = paths.filter(blobAt).map((path) => ({ path, ...parseBlob(blobAt(path)) }));
      for (const { path, size } of present) requireSize(`${path} in the remote`, size, mostBytes);
      if (present.some(({ oid }) => unwritten.blobs.has(oid))) await fastImport();
      for await (const some of byWeight(present, ({ size }) => size)) {
        const oids = some.map(({ oid }) => `${oid}\n`).join("");
        // With an empty format, each blob stands between two newlines.
        const output = await mirror.run(["cat-file", "--batch=", "--buffer"], oids);
        let start = 1;
        for (const { path, size } of some) {
          yield { path, bytes: output.subarray(start, start + size) };
          start += size + 2;
        }
      }
    },
    async lacks(paths) {
      await locate(paths);
      return paths.filter((path) => !blobAt(path));
    },
    async write(all) {
      for (const { path, bytes } of all) {
        const oid = createHash(mirror.objectFormat())
          .update(`blob ${bytes.length}\0`)
          .update(bytes)
          .digest("hex");
        changes.set(path, `${oid} ${bytes.length}`);
        unwritten.blobs.set(oid, bytes);
        unwritten.bytes += bytes.length;
      }
      if (unwritten.bytes > importSize.bytes) await fastImport();
    },
    async remove(paths) {
      await locate(paths);
      for (const path of paths.filter(blobAt)) changes.set(path, REMOVED);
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
          ...some.map(([path, blob]) =>
            blob === REMOVED ? `D ${path}` : `M 100644 ${parseBlob(blob).oid} ${path}`,
          ),
          `\nget-mark :1\nreset ${SCRATCH_REF}\n`,
        ]);
        last = made.trim();
      }
      return last;
    },
    close(): void {
      fetched.close();
      changes.close();
    },
  };
}
