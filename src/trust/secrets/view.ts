import type { LedgerEvent } from "../../store/ledger/event.ts";
import { erasure } from "../../store/views/erased.ts";
import { countOf, selectEvents } from "../../store/views/events.ts";
import type { View } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { type Hit, type Scanner, scannerOver, scansView } from "./scanner.ts";

/** An event whose content holds something. */
export interface Holder {
  event: Pick<LedgerEvent, "id" | "type" | "subject">;
  hits: Hit[];
}

/** Folded only when the whole store is asked about, so that no write waits for a scan. */
function holdersView({ db }: Workspace): View {
  return {
    name: "secret_holders",
    version: scansView.version,
    readsContent: true,
    tables: {
      secret_holders: "CREATE TABLE secret_holders (position INTEGER PRIMARY KEY, holder TEXT)",
    },
    async fold(events, ledger) {
      const scanner = scannerOver(await db.including(scansView), ledger);
      const holders = await holdersAmong(scanner, events);
      const positions = new Map(events.map(({ id, position }) => [id, position]));
      return (live) => {
        scanner.save();
        for (const holder of holders) {
          const position = positions.get(holder.event.id) ?? null;
          live.run("INSERT INTO secret_holders VALUES (?, ?)", position, JSON.stringify(holder));
        }
      };
    },
  };
}

export async function holdersInStore(workspace: Workspace): Promise<Holder[]> {
  const db = await workspace.db.including(holdersView(workspace));
  const folded = db
    .all<{ holder: string }>("SELECT holder FROM secret_holders ORDER BY position")
    .map(({ holder }): Holder => JSON.parse(holder));
  // No view folds an event that does not count, but its content travels like any other.
  const discounted = selectEvents(db, "WHERE NOT counts");
  return [...folded, ...(await scanning(workspace, (each) => holdersAmong(each, discounted)))];
}

export async function holdersAmong(
  scanner: Scanner,
  events: readonly LedgerEvent[],
): Promise<Holder[]> {
  const holders: Holder[] = [];
  for (const { id, type, subject, payload } of events) {
    const hits = await scanner.inValue(payload);
    if (hits.length > 0) holders.push({ event: { id, type, subject }, hits });
  }
  return holders;
}

/** Scans outside a fold, so that asking about one subject never waits for the whole store. */
export async function scanning<T>(
  { db, ledger }: Workspace,
  work: (scanner: Scanner) => Promise<T>,
): Promise<T> {
  await db.including(scansView);
  const erasures = () => countOf(db, "events WHERE type = ?", erasure.type);
  const [scanner, erasuresBefore] = [scannerOver(db, ledger), erasures()];
  const result = await work(scanner);
  if (scanner.hasUnsaved()) {
    await db.transaction(() => erasures() === erasuresBefore && scanner.save());
  }
  return result;
}
