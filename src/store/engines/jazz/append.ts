import type { CountersignError } from "../../../base/errors.ts";
import type { Appended, Batch, Entry } from "../../log/port.ts";
import { refusals } from "../../log/refusals.ts";
import type { Database } from "./database.ts";
import type { Put, Rows } from "./tables.ts";
import type { Plan } from "./transact.ts";

type Outcome = Appended[] | CountersignError;

/** The rows that some batches depend on, as each batch in turn leaves them. */
interface Draft {
  position: number;
  entries: Map<string, Rows["entries"]>;
  keys: Set<string>;
  tags: Map<string, number>;
  contents: Set<string>;
  leases: Rows["leases"][];
  /** By table and name, so that the last change to a row is the one that is written. */
  puts: Map<string, Put>;
}

export async function planAppends(
  db: Database,
  batches: Batch[],
  position: number,
): Promise<Plan<Outcome[]>> {
  const draft = await load(db, batches, position);
  const result = batches.map((batch) => refusalOf(draft, batch) ?? apply(draft, batch));
  return { puts: [...draft.puts.values()], position: draft.position, result };
}

async function load(db: Database, batches: Batch[], position: number): Promise<Draft> {
  const keys = batches.flatMap(({ entries }) => entries.map(({ key }) => key));
  const guarded = batches.flatMap(({ guard }) => guard?.tags ?? []);
  const hashes = batches.flatMap(({ contents = [] }) => contents.map(({ hash }) => hash));
  const leased = batches.flatMap(({ lease }) => lease?.name ?? []);
  const [entries, tags, contents, leases] = await Promise.all([
    keys.length > 0 ? db.select("entries", { where: { key: { in: keys } } }) : [],
    db.named("tags", guarded),
    db.named("contents", hashes, ["name", "isDropped"]),
    db.named("leases", leased),
  ]);
  return {
    position,
    entries: new Map(entries.map((row) => [row.name, row])),
    keys: new Set(entries.map(({ key }) => key)),
    tags: new Map(tags.map((row) => [row.name, row.position])),
    contents: new Set(contents.filter(({ isDropped }) => !isDropped).map(({ name }) => name)),
    leases,
    puts: new Map(),
  };
}

function refusalOf(draft: Draft, batch: Batch): CountersignError | undefined {
  const { lease, guard, keepConflicts } = batch;
  const held = draft.leases.find(({ name }) => name === lease?.name);
  if (lease && !(held?.holder === lease.holder && held.fence === lease.fence)) {
    return refusals.leaseLost(lease.name);
  }
  const fresh = batch.entries.filter(({ id }) => !draft.entries.has(id));
  const idsByKey = new Map(fresh.map(({ key, id }) => [key, id]));
  const conflicts = fresh.some(({ key, id }) => draft.keys.has(key) || idsByKey.get(key) !== id);
  if (conflicts && !keepConflicts) return refusals.keyConflict();
  const isStale = guard?.tags.some((tag) => (draft.tags.get(tag) ?? 0) > guard.after);
  return isStale && !isReplay(draft, batch) ? refusals.guardFailed() : undefined;
}

function isReplay(draft: Draft, { entries }: Batch): boolean {
  return entries.length > 0 && entries.every(({ id }) => draft.entries.has(id));
}

function apply(draft: Draft, batch: Batch): Appended[] {
  // A replay must not bring back content that was erased since.
  for (const { hash, bytes } of isReplay(draft, batch) ? [] : (batch.contents ?? [])) {
    if (draft.contents.has(hash)) continue;
    draft.contents.add(hash);
    // A copy, or the whole buffer behind a view would cross to Jazz's thread.
    const row = { name: hash, bytes: new Uint8Array(bytes), isDropped: false };
    put(draft, { table: "contents", row });
  }
  if (batch.cursor) put(draft, { table: "cursors", row: batch.cursor });
  return batch.entries.map((entry) => {
    const stored = draft.entries.get(entry.id);
    const row = stored ?? nextRow(draft, entry);
    const added = Buffer.from(entry.body).equals(row.body) ? entry.signatures : [];
    const signatures = [...new Set([...row.signatures, ...added])];
    if (!stored || signatures.length > stored.signatures.length) {
      draft.entries.set(entry.id, { ...row, signatures });
      put(draft, { table: "entries", row: { ...row, signatures } });
    }
    return { position: row.position, created: !stored };
  });
}

function nextRow(draft: Draft, { id, key, body, tags, arrival }: Entry): Rows["entries"] {
  const position = ++draft.position;
  draft.keys.add(key);
  for (const name of tags) {
    draft.tags.set(name, position);
    put(draft, { table: "tags", row: { name, position } });
  }
  return {
    name: id,
    position,
    key,
    body: new TextEncoder().encode(body),
    signatures: [],
    arrival: arrival ?? null,
    recordedAt: new Date().toISOString(),
  };
}

function put(draft: Draft, change: Put): void {
  draft.puts.set(`${change.table} ${change.row.name}`, change);
}
