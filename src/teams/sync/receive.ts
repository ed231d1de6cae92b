import { remarksView } from "../../kinds/facts/rules/remarks-view.ts";
import { watchedView } from "../../kinds/facts/watched-view.ts";
import type { SignedEvent } from "../../store/ledger/event.ts";
import type { Content, StoredEntry } from "../../store/log/port.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { showTrust } from "../../trust/trust-operations.ts";
import { defineRetry, quarantineRecord } from "../../upkeep/health/quarantine.ts";
import { copyOf } from "./copy.ts";
import { logReplica, putArrivals } from "./log-replica.ts";
import type { Origin, Replica } from "./replica.ts";
import { type Exchanger, erasedNow, type Route, type Tally, tally, transfer } from "./transfer.ts";

export const arrivals = tally.extend({ unknownSigners: showTrust.output.shape.unknownSigners });

/** The one way into a store for events from elsewhere. It is safe to repeat and to interrupt. */
export function receive(
  call: Exchanger,
  from: Origin,
  resuming: Pick<Route, "cursor" | "unwanted" | "reached"> = {},
): Promise<Tally> {
  const refused: Route["refused"] = (offer, { code }) =>
    quarantineRecord(call.workspace, { ...copyOf(offer), origin: from.name, code });
  const to = storeReplica(call.workspace, "this store");
  return transfer(call, { ...resuming, from, to, refused });
}

export const retryQuarantine = defineRetry((call, { id, text, origin }) =>
  receive(call, { name: origin, read: () => [{ copies: [{ id, text }] }], contents: () => [] }),
);

/** An origin for events and content that are in memory. */
export function originOf(
  name: string,
  events: readonly SignedEvent[],
  contents: readonly Content[] = [],
): Origin {
  const byHash = new Map(contents.map((content) => [content.hash, content]));
  return {
    name,
    read: () => [{ copies: events }],
    contents: (hashes) => hashes.flatMap((hash) => byHash.get(hash) ?? []),
  };
}

/** An open store as a replica: its log, under its erasures, with its views kept up. */
export function storeReplica(
  workspace: Workspace,
  name: string,
  skips?: (entry: StoredEntry) => boolean,
): Replica {
  const { ledger, db, views, catalogue } = workspace;
  const store = { log: ledger.log, catalogue };
  const log = logReplica(store, name, skips);
  const unerased = async (hashes: readonly string[]) => {
    const isErased = await erasedNow(workspace);
    return hashes.filter((hash) => !isErased(hash));
  };
  return {
    ...log,
    async *contents(hashes) {
      yield* log.contents(await unerased(hashes));
    },
    lacks: async (hashes) => log.lacks(await unerased(hashes)),
    async putContent(contents) {
      const isErased = await erasedNow(workspace);
      await log.putContent(contents.filter(({ hash }) => !isErased(hash)));
    },
    async putEvents(events, from) {
      const { conflicts, hadSome } = await putArrivals(store, events, from);
      if (hadSome) await views.recheckTrust();
      // Else an inbox during or after a long import would have to fold all of it first.
      await db.refresh(watchedView, remarksView);
      return { conflicts };
    },
  };
}
