import type { Fields } from "./schema/fields.ts";
import type { JournalEntry, StateRecord } from "./schema/record.ts";

export const PROTECTED_FIELDS = [
  "id",
  "type",
  "primary_family",
  "secondary_families",
  "state_traits",
  "scope",
  "as_of",
  "latest_journal_entry_id",
];

export function protectedFieldsIn(patch: Fields): string[] {
  return PROTECTED_FIELDS.filter((field) => Object.hasOwn(patch, field));
}

/** Each field of the patch replaces the old value whole. `as_of` never moves backwards. */
export function patched(record: StateRecord, entry: JournalEntry): StateRecord {
  return {
    ...record,
    ...entry.state_patch,
    as_of:
      Date.parse(entry.created_at) < Date.parse(record.as_of) ? record.as_of : entry.created_at,
    latest_journal_entry_id: entry.id,
    evidence_refs: [...new Set([...record.evidence_refs, entry.id, ...entry.evidence_refs])],
  };
}

/** A record lists its entries' ids among its evidence, so a clash shows there and gets a number. */
export function withUnusedId(record: StateRecord, entry: JournalEntry): JournalEntry {
  const used = new Set([...record.evidence_refs, record.latest_journal_entry_id]);
  let id = entry.id;
  for (let number = 2; used.has(id); number++) id = `${entry.id}.${number}`;
  return { ...entry, id };
}

/** A value's evidence, without the journal entries that a record also lists there. */
export function citedBy({ evidence_refs: refs }: Fields): string[] {
  return (Array.isArray(refs) ? refs : []).filter(
    (ref) => typeof ref === "string" && !ref.startsWith("journal."),
  );
}
