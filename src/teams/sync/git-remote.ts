import { hasCode } from "../../base/errors.ts";
import { erasedHashes } from "../../store/views/erased.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { bundleIn, contentPath, EVENT_PATH, requireBundle, startBundle } from "./bundle.ts";
import { bundleReader } from "./bundle-reader.ts";
import { gitFiles } from "./git-files.ts";
import { type GitAddress, openMirror } from "./mirror.ts";
import type { Replica } from "./replica.ts";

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
