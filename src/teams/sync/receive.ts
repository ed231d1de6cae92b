import { rm } from "node:fs/promises";
import * as z from "zod";
import { unless } from "../../base/errors.ts";
import { ID_PATTERN } from "../../base/ids.ts";
import { watchedView } from "../../kinds/facts/watched-view.ts";
import type { SignedEvent } from "../../store/ledger/event.ts";
import type { Content, StoredEntry } from "../../store/log/port.ts";
import { setAsideIn } from "../../store/views/fit.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { showTrust } from "../../trust/trust-operations.ts";
import {
  inQuarantine,
  quarantined,
  quarantineRecord,
  refusedIn,
} from "../../upkeep/health/quarantine.ts";
import { copyOf } from "./copy.ts";
import { logReplica, putArrivals } from "./log-replica.ts";
import type { Origin, Replica } from "./replica.ts";
import { type Exchanger, type Route, type Tally, tally, transfer } from "./transfer.ts";

export const arrivals = tally.extend({ unknownSigners: showTrust.output.shape.unknownSigners });

/** The one way into a store for events from elsewhere. It is safe to repeat and to interrupt. */
export function receive(
  call: Exchanger,
  from: Origin,
  resuming: Pick<Route, "cursor" | "unwanted" | "reached"> = {},
): Promise<Tally> {
  const refused: Route["refused"] = (copy, { code }) =>
    quarantineRecord(call.workspace, { ...copy, origin: from.name, code });
  const to = storeReplica(call.workspace, "this store");
  return transfer(call, { ...resuming, from, to, refused });
}

export const retryQuarantine = defineOperation({
  name: "quarantine.retry",
  summary: "Read the quarantined records again, and release those that now pass",
  access: "write",
  maintainsViews: true,
  input: z.object({}),
  output: z.object({ released: z.int(), records: z.array(quarantined) }),
  async run(call) {
    const { ledger, db, views, place } = call.workspace;
    const before = await inQuarantine(call.workspace);
    // Views fold in order, so a record that now passes cannot simply be added at their end.
    if (setAsideIn(await db.refresh()).length > 0) await views.clear();
    for await (const { file, record } of refusedIn(place)) {
      if (!record) continue;
      const { id, text, origin: name } = record;
      const again = { name, read: () => [{ copies: [{ id, text }] }], contents: () => [] };
      await unless(["NEWER_FORMAT"], receive(call, again));
      if (ID_PATTERN.test(id) && (await ledger.findById(id))) await rm(file);
    }
    const records = await inQuarantine(call.workspace);
    return { released: Math.max(0, before.length - records.length), records };
  },
});

/** An origin for events and content that are in memory. */
export function originOf(
  name: string,
  events: readonly SignedEvent[],
  contents: readonly Content[] = [],
): Origin {
  const byHash = new Map(contents.map((content) => [content.hash, content]));
  return {
    name,
    read: () => [{ copies: events.map(copyOf) }],
    contents: (hashes) => hashes.flatMap((hash) => byHash.get(hash) ?? []),
  };
}

/** An open store as a replica: its log, under its erasures, with its views kept up. */
export function storeReplica(
  { ledger, db, views, catalogue }: Workspace,
  name: string,
  skips?: (entry: StoredEntry) => boolean,
): Replica {
  const store = { log: ledger.log, catalogue };
  const log = logReplica(store, name, skips);
  const unerased = async (hashes: readonly string[]) => {
    await db.refresh();
    return hashes.filter((hash) => !ledger.isErased(hash));
  };
  return {
    ...log,
    async *contents(hashes) {
      yield* log.contents(await unerased(hashes));
    },
    lacks: async (hashes) => log.lacks(await unerased(hashes)),
    async putContent(contents) {
      await db.refresh();
      await log.putContent(ledger.unerased(contents));
    },
    async putEvents(events, from) {
      const { conflicts, hadSome } = await putArrivals(store, events, from);
      if (hadSome) await views.recheckTrust();
      // Else an inbox during or after a long import would have to fold all of it first.
      await db.refresh(watchedView);
      return { conflicts };
    },
  };
}
