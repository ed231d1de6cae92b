import type { Fields } from "./schema/fields.ts";
import { FAMILY_OF, type JournalEntry, recordType, type StateRecord } from "./schema/record.ts";

/** Protected once a record exists, so this is the only chance to choose them. */
export const CHOSEN_AT_START = [
  "type",
  "primary_family",
  "secondary_families",
  "state_traits",
  "scope",
];

/** The draft checks the chosen fields, together with the patch. */
export function newRecord(id: string, at: string, set: Fields): StateRecord {
  const type = recordType.catch("project").parse(set.type);
  return {
    id,
    type,
    primary_family: FAMILY_OF[type],
    secondary_families: [],
    state_traits: ["dynamic"],
    scope: "workspace",
    as_of: at,
    summary: id,
    status: "active",
    situations: [],
    goals: [],
    open_questions: [],
    next_actions: [],
    evidence_refs: [],
    latest_journal_entry_id: "",
    ...Object.fromEntries(Object.entries(set).filter(([field]) => CHOSEN_AT_START.includes(field))),
  };
}

export const PROTECTED_FIELDS = ["id", ...CHOSEN_AT_START, "as_of", "latest_journal_entry_id"];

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
