import { Ledger, type Signer } from "../ledger/ledger.ts";
import { viewsFile } from "../views/file.ts";
import type { Snapshot } from "../views/snapshot.ts";
import type { CoreView } from "../views/view.ts";
import { Views } from "../views/views.ts";
import { judgeFor } from "./authority.ts";
import type { Catalogue } from "./feature.ts";
import { type InPlace, openLogInPlace } from "./log-in-place.ts";
import type { Place } from "./place.ts";
import { ignoreItself, isOwnFolder } from "./self-ignore.ts";
import type { TrustSource } from "./trust.ts";
import type { Watcher } from "./watcher.ts";

/** An open store: all that an operation works on. */
export interface Workspace extends InPlace, Pick<Services, "catalogue" | "coreViews" | "trust"> {
  place: Place;
  ledger: Ledger;
  /** Where the views are read. Each operation has its own; outside one it is `views.latest`. */
  db: Snapshot;
  views: Views;
  watchers: readonly Watcher[];
  /** Another store, with the same features, keys and trust. */
  openBeside(store: string): Promise<Workspace>;
  close(): Promise<void>;
}

/** What the layers above supply. Each loads on demand, so that a quick read stays quick. */
export interface Services {
  /** What all features declare. */
  catalogue: () => Promise<Catalogue>;
  coreViews: readonly CoreView[];
  trust: TrustSource;
  sign: Signer;
  watchers?: readonly Watcher[];
}

export async function openWorkspace(place: Place, supplied: Services): Promise<Workspace> {
  const { sign, watchers = [], ...services } = supplied;
  const isOwn = isOwnFolder(place.store);
  const { log, ...inPlace } = await openLogInPlace(place);
  const ledger = new Ledger(log, sign);
  const { catalogue: schemas, coreViews } = services;
  const feed = { ledger, judgeFor: judgeFor(services), schemas, coreViews };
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
