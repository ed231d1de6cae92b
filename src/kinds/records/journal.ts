import { type Decision, decisionMade } from "../../review/events.ts";
import { versionRecorded } from "../../review/versions.ts";
import type { TextRef } from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { eventById, selectEvents } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { type StateVersion, subjectOf } from "./collections.ts";
import type { JournalEntry } from "./schema/record.ts";

export interface Journalled {
  entry: JournalEntry;
  versionId: string;
  /** The content that holds the entry, for a `madeFrom`. */
  body: TextRef;
}

/** A record's last entries, oldest first, without those whose acceptance was undone. */
export async function readJournal(
  { db, ledger }: Workspace,
  recordId: string,
  limit: number,
): Promise<Journalled[]> {
  const undone = new Set<string | undefined>();
  const found: Journalled[] = [];
  let versions = versionsBefore(db, subjectOf("record", recordId), limit);
  while (versions.length > 0 && found.length < limit) {
    for (const version of versions) {
      undone.add(version.payload.judgment?.reverts);
      if (!undone.has(version.id)) found.unshift(...(await journalOf(db, ledger, version)));
    }
    versions = versionsBefore(db, subjectOf("record", recordId), limit, versions.at(-1)?.position);
  }
  return found.slice(-limit);
}

/** The entries that one version added. A reverting version repeats older content, and adds none. */
export async function journalOf(
  db: Database,
  ledger: Ledger,
  { id, payload }: StateVersion,
): Promise<Journalled[]> {
  const body = payload.content?.journal;
  if (!body || !payload.judgment || payload.judgment.reverts) return [];
  const decision = eventById<Decision["payload"]>(db, payload.judgment.decision);
  const approval_status = decision?.payload.policy ? "not_required" : "approved";
  const entries = (await ledger.findJson<JournalEntry[]>(body)) ?? [];
  return entries.map((entry) => ({ entry: { ...entry, approval_status }, versionId: id, body }));
}

/** The first release named the decision that retired a fact only as the version's evidence. */
export function decisionBehind(db: Database, { actor, payload }: StateVersion) {
  const id = payload.judgment?.decision ?? (actor.startsWith("source:") && payload.evidence[0]);
  const decision = id ? eventById(db, id) : undefined;
  return isOfType(decision, decisionMade) ? decision : undefined;
}

/** The version that a decision appended: this one, or its parent where a person only marked it. */
export function judgedVersion(db: Database, version: StateVersion): StateVersion | undefined {
  const { judgment, parents, content } = version.payload;
  if (judgment) return version;
  const parent = eventById<StateVersion["payload"]>(db, parents.at(-1) ?? "");
  const body = parent?.payload.content?.body;
  return parent && body && content?.madeFrom.includes(body) ? judgedVersion(db, parent) : undefined;
}

/** Newest first. By default, all of them. */
export function versionsBefore(db: Database, subject: string, limit = -1, before = Infinity) {
  const clauses =
    "WHERE subject = ? AND type = ? AND counts AND position < ? ORDER BY position DESC LIMIT ?";
  const values = [subject, versionRecorded.type, before, limit];
  return selectEvents<StateVersion["payload"]>(db, clauses, ...values);
}
