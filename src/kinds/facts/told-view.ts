import type { TextRef } from "../../store/ledger/content.ts";
import type { View } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

/** The part of a context package that names its facts. */
interface Package {
  memory_context?: { entries?: { id?: string }[] };
}

export const toldView: View = {
  name: "facts_told",
  version: 1,
  types: ["context.given"],
  readsContent: true,
  foldSize: 100,
  tables: { facts_told: "CREATE TABLE facts_told (id TEXT PRIMARY KEY, at TEXT) WITHOUT ROWID" },
  async fold(events, ledger) {
    const rows: [id: string, at: string][] = [];
    for (const { payload, occurredAt } of events) {
      const given = await ledger.findJson<Package>((payload as { record: TextRef }).record);
      for (const { id } of given?.memory_context?.entries ?? [])
        if (id) rows.push([id, occurredAt]);
    }
    const sql = "INSERT INTO facts_told VALUES (?1, ?2) ON CONFLICT DO UPDATE SET at = max(at, ?2)";
    return (db) => {
      for (const row of rows) db.run(sql, ...row);
    };
  },
};

/** When each fact was last in a package that was given out. */
export async function lastTold(workspace: Workspace, ids: string[]): Promise<Map<string, string>> {
  const db = await workspace.db.including(toldView);
  const sql = "SELECT id, at FROM facts_told WHERE id IN (SELECT value FROM json_each(?))";
  const rows = db.all<{ id: string; at: string }>(sql, JSON.stringify(ids));
  return new Map(rows.map(({ id, at }) => [id, at]));
}
