import { versionRecorded } from "../../review/versions.ts";
import type { Database, View } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import { addressOf, STATE, stateContent } from "./collections.ts";
import { type Fields, texts } from "./schema/fields.ts";

/** One row for each head that is in use, with what lists filter by. */
export const stateHeadsView: View = {
  name: "state_heads",
  version: 1,
  types: [versionRecorded.type],
  readsContent: true,
  foldSize: 500,
  tables: {
    state_heads: `
      CREATE TABLE state_heads (
        version TEXT PRIMARY KEY, collection TEXT, id TEXT, family TEXT, status TEXT COLLATE NOCASE
      ) WITHOUT ROWID;
      CREATE INDEX state_heads_by_id ON state_heads (collection, id);
      CREATE INDEX state_heads_by_family ON state_heads (collection, family, id);
      CREATE INDEX state_heads_by_status ON state_heads (collection, status, id);
      CREATE INDEX state_heads_by_both ON state_heads (collection, family, status, id)`,
    state_counts: `
      CREATE TABLE state_counts (
        collection TEXT, family TEXT, status TEXT COLLATE NOCASE, count INTEGER,
        PRIMARY KEY (collection, family, status)
      ) WITHOUT ROWID;
      CREATE INDEX state_counts_by_size ON state_counts (collection, count DESC)`,
    state_related: `
      CREATE TABLE state_related (record TEXT, memory TEXT, version TEXT, PRIMARY KEY (record, memory, version))
      WITHOUT ROWID;
      CREATE INDEX state_related_by_version ON state_related (version)`,
    state_replaced: "CREATE TABLE state_replaced (version TEXT PRIMARY KEY) WITHOUT ROWID",
  },
  async fold(events, ledger) {
    const versions = events.flatMap((event) =>
      isOfType(event, versionRecorded) && event.payload.kind === STATE ? [event] : [],
    );
    const rows = await Promise.all(
      versions.map(async ({ id, subject, payload }) => {
        const content = stateContent.safeParse(payload.content).data;
        const value = await ledger.findJson<Fields>(content?.body);
        return { version: id, subject, parents: payload.parents, inUse: Boolean(content), value };
      }),
    );
    return (db) => {
      for (const { version, subject, parents, inUse, value } of rows) {
        for (const parent of parents) replace(db, parent);
        const isReplaced = db.get("SELECT 1 FROM state_replaced WHERE version = ?", version);
        if (inUse && !isReplaced) insert(db, version, subject, value);
      }
    };
  },
};

function insert(db: Database, version: string, subject: string, value: Fields = {}): void {
  const { collection, id } = addressOf(subject);
  const family = textOrNull(value.primary_family);
  const status = textOrNull(value.status) ?? (collection === "memory" ? "active" : null);
  db.run("INSERT INTO state_heads VALUES (?, ?, ?, ?, ?)", version, collection, id, family, status);
  count(db, version, 1);
  if (collection !== "memory" || status !== "active") return;
  for (const record of texts.safeParse(value.related_state_refs).data ?? []) {
    db.run("INSERT OR IGNORE INTO state_related VALUES (?, ?, ?)", record, id, version);
  }
}

function replace(db: Database, version: string): void {
  count(db, version, -1);
  db.run("INSERT OR IGNORE INTO state_replaced VALUES (?)", version);
  db.run("DELETE FROM state_heads WHERE version = ?", version);
  db.run("DELETE FROM state_related WHERE version = ?", version);
}

/** Competing heads that fall in one group count once, as they are listed once. */
function count(db: Database, version: string, change: 1 | -1): void {
  db.run(
    `INSERT INTO state_counts
     SELECT collection, coalesce(family, ''), coalesce(status, ''), ?2 FROM state_heads AS it
     WHERE version = ?1 AND NOT EXISTS (
       SELECT 1 FROM state_heads WHERE collection = it.collection AND id = it.id
         AND family IS it.family AND status IS it.status AND version != ?1
     ) ON CONFLICT DO UPDATE SET count = count + ?2`,
    version,
    change,
  );
}

function textOrNull(value: unknown): string | null {
  return typeof value === "string" ? value : null;
}
