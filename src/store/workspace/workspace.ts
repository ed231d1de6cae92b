import { join } from "node:path";
import { Ledger, type Signer } from "../ledger/ledger.ts";
import { Views } from "../views/views.ts";
import { judgeFor } from "./authority.ts";
import { openLog } from "./engines.ts";
import type { Catalogue } from "./feature.ts";
import type { Place } from "./place.ts";
import type { TrustSource } from "./trust.ts";

/** An open store: all that an operation works on. */
export interface Workspace extends Pick<Services, "catalogue" | "trust"> {
  place: Place;
  ledger: Ledger;
  views: Views;
  /**
   * Looks at what subjects rest on outside the ledger, sends those that it has overtaken back to
   * the inbox, and lists them by subject. Quick when nothing changed; call it before reading them.
   */
  staleSubjects(among?: readonly string[]): Promise<Map<string, Staleness>>;
  /** Another store, with the same features, keys and trust. */
  openBeside(store: string): Promise<Workspace>;
  close(): Promise<void>;
}

export interface Staleness {
  reason: string;
  /** The proposal that asks a person to reconfirm it, while one is open. */
  proposalId: string | null;
}

/** What the layers above supply. Each loads on demand, so that a quick read stays quick. */
export interface Services {
  /** What all features declare. */
  catalogue: () => Promise<Catalogue>;
  trust: TrustSource;
  sign: Signer;
  findStale: (workspace: Workspace, among?: readonly string[]) => Promise<Map<string, Staleness>>;
}

export async function openWorkspace(place: Place, supplied: Services): Promise<Workspace> {
  const { sign, findStale, ...services } = supplied;
  const ledger = new Ledger(await openLog(place.engine ?? place.store), sign);
  const feed = { ledger, judgeFor: judgeFor(services), schemas: services.catalogue };
  const views = await Views.open(join(place.store, "views.sqlite"), feed).catch(
    async (error: unknown) => {
      await ledger.log.close();
      throw error;
    },
  );
  ledger.isErased = (hash) => views.isErased(hash);
  const workspace: Workspace = {
    place,
    ledger,
    views,
    ...services,
    staleSubjects(among) {
      return findStale(this, among);
    },
    openBeside: (store) => openWorkspace({ root: place.root, store }, supplied),
    async close() {
      await ledger.log.close();
      views.close();
    },
  };
  return workspace;
}
