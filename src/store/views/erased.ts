import * as z from "zod";
import type { Database as Sqlite } from "../../base/sqlite/database.ts";
import { eventId, type LedgerEvent } from "../ledger/event.ts";
import { dropContentViews } from "./cursors.ts";
import type { Database } from "./view.ts";

/** The one event that the views themselves understand, since every read of content depends on it. */
export const erasure = { type: "content.erased", payload: z.object({ hashes: z.array(eventId) }) };

export const ERASED_TABLE =
  "CREATE TABLE erased (hash TEXT, erasure TEXT, PRIMARY KEY (hash, erasure)) WITHOUT ROWID";

const IN_EFFECT = "erased JOIN events ON events.id = erasure WHERE counts";

export function noteErasure(db: Sqlite, { id, payload }: LedgerEvent): void {
  for (const hash of erasure.payload.safeParse(payload).data?.hashes ?? []) {
    db.run("INSERT OR IGNORE INTO erased VALUES (?, ?)", hash, id);
  }
  dropContentViews(db);
}

export function isErased(db: Database, hash: string): boolean {
  return db.get(`SELECT 1 FROM ${IN_EFFECT} AND hash = ?`, hash) !== undefined;
}

export function erasedHashes(db: Database): string[] {
  return db.all<{ hash: string }>(`SELECT DISTINCT hash FROM ${IN_EFFECT}`).map(({ hash }) => hash);
}
