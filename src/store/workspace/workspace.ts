import { join } from "node:path";
import { Ledger, type Signer } from "../ledger/ledger.ts";
import { Views } from "../views/views.ts";
import { judgeFor } from "./authority.ts";
import { openLog } from "./engines.ts";
import type { Catalogue } from "./feature.ts";
import type { Place } from "./place.ts";
import { ignoreItself, isOwnFolder } from "./self-ignore.ts";
import type { TrustSource } from "./trust.ts";
import type { Watcher } from "./watcher.ts";

/** An open store: all that an operation works on. */
export interface Workspace extends Pick<Services, "catalogue" | "trust"> {
  place: Place;
  ledger: Ledger;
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
  trust: TrustSource;
  sign: Signer;
  watchers?: readonly Watcher[];
}

export async function openWorkspace(place: Place, supplied: Services): Promise<Workspace> {
  const { sign, watchers = [], ...services } = supplied;
  const isOwn = isOwnFolder(place.store);
  const ledger = new Ledger(await openLog(place.engine ?? place.store), sign);
  const feed = { ledger, judgeFor: judgeFor(services), schemas: services.catalogue };
  const views = await Views.open(join(place.store, "views.sqlite"), feed).catch(
    async (error: unknown) => {
      await ledger.log.close();
      throw error;
    },
  );
  if (isOwn) ignoreItself(place.store);
  ledger.isErased = (hash) => views.isErased(hash);
  const workspace: Workspace = {
    place,
    ledger,
    views,
    ...services,
    watchers,
    openBeside: (store) => openWorkspace({ root: place.root, store }, supplied),
    async close() {
      await ledger.log.close();
      views.close();
    },
  };
  return workspace;
}
