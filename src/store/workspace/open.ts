import { Ledger } from "../ledger/ledger.ts";
import { viewsFile } from "../views/file.ts";
import { Views } from "../views/views.ts";
import { openLogInPlace } from "./log-in-place.ts";
import type { Place } from "./place.ts";
import { ignoreItself, isOwnFolder } from "./self-ignore.ts";
import type { Services, Workspace } from "./workspace.ts";

export async function openWorkspace(place: Place, supplied: Services): Promise<Workspace> {
  const { sign, judgeFor, watchers = [], ...services } = supplied;
  const isOwn = isOwnFolder(place.store);
  const { log, ...inPlace } = await openLogInPlace(place);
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
    openBeside: (store) => openWorkspace({ root: place.root, store }, supplied),
    async close() {
      await ledger.log.close();
      views.close();
    },
  };
  return workspace;
}
