import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { hasCode } from "../../base/errors.ts";
import type { Report } from "../../base/progress.ts";
import { Ledger } from "../ledger/ledger.ts";
import { viewsFile } from "../views/file.ts";
import { Views } from "../views/views.ts";
import { PLAIN_STORE } from "./clone.ts";
import { openLogInPlace } from "./log-in-place.ts";
import { locate, type Place } from "./place.ts";
import type { Services, Workspace } from "./workspace.ts";

export async function openWorkspace(
  place: Place,
  supplied: Services,
  report?: Report,
): Promise<Workspace> {
  const { sign, judgeFor, watchers = [], ...services } = supplied;
  const isOwn = isOwnFolder(place.store);
  const { log, ...inPlace } = await openLogInPlace(place, report);
  const ledger = new Ledger(log, sign);
  const { catalogue: schemas, coreViews } = services;
  const feed = { ledger, judgeFor: judgeFor(schemas), schemas, coreViews };
  const views = await Views.open(viewsFile(place.store), feed).catch(async (error: unknown) => {
    await ledger.log.close();
    throw error;
  });
  if (isOwn) ignoreItself(place.store);
  ledger.isErased = (hash) => views.isErased(hash);
  const workspace: Workspace = {
    place,
    ledger,
    db: views.latest,
    views,
    ...services,
    ...inPlace,
    watchers,
    openBeside: (store) =>
      openWorkspace({ root: place.root, ...locate(place.root, store) }, supplied),
    async close() {
      await ledger.log.close();
      views.close();
    },
  };
  return workspace;
}

/** Outside git's own folder, and with nobody else's files in it. Ask before the store is opened. */
function isOwnFolder(store: string): boolean {
  if (store.split(sep).includes(".git")) return false;
  return store.endsWith(PLAIN_STORE) || !existsSync(store) || readdirSync(store).length === 0;
}

/** So that no `git add`, today or after a `git init`, commits the ledger. */
export function ignoreItself(store: string): void {
  try {
    writeFileSync(join(store, ".gitignore"), "*\n", { flag: "wx" });
  } catch (error) {
    // A store that cannot be written can still be read.
    if (!hasCode(error, "EEXIST", "EACCES", "EPERM", "EROFS", "ENOSPC")) throw error;
  }
}
