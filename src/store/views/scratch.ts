import { mkdtemp, readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { releaseClosedDatabases } from "../../base/sqlite/release.ts";

const prefixFor = (viewsFile: string) => `${viewsFile}.tmp-`;

/** Runs `work` with the name of another views' file, beside the real one and removed afterwards. */
export async function withScratchFile<T>(viewsFile: string, work: (file: string) => Promise<T>) {
  const folder = await mkdtemp(prefixFor(viewsFile));
  return work(join(folder, basename(viewsFile))).finally(async () => {
    await releaseClosedDatabases();
    await remove(folder);
  });
}

/** A killed process leaves its scratch file behind. One that is still at work folds its own again. */
export async function sweepScratchFiles(viewsFile: string): Promise<void> {
  const store = dirname(viewsFile);
  for (const name of await readdir(store)) {
    if (name.startsWith(basename(prefixFor(viewsFile)))) await remove(join(store, name));
  }
}

/** Windows keeps a file that another process has open; the next sweep takes it. */
function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true }).catch((error: unknown) => {
    if (!hasCode(error, "EBUSY", "EPERM")) throw error;
  });
}
