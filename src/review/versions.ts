import * as z from "zod";
import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { eventId, type LedgerEvent } from "../store/ledger/event.ts";
import { eventById, selectEvents } from "../store/views/events.ts";
import type { CoreView, Database } from "../store/views/view.ts";
import { defineEvent, type EventOf, isOfType, kindNamed } from "../store/workspace/feature.ts";
import type { Action, NextVersion, Workspace } from "../store/workspace/workspace.ts";
import { unreplaced } from "./settle.ts";

/** One version of a subject that lives in the ledger. Its id is this event's id. */
export const versionRecorded = defineEvent({
  type: "version.recorded",
  payload: z.object({
    kind: z.string(),
    parents: z.array(eventId),
    content: z.unknown(),
    evidence: z.array(eventId),
    /** The judgment that appended it. `reverts` names the version whose acceptance it undoes. */
    judgment: z
      .object({
        proposal: z.string(),
        revision: eventId,
        decision: eventId,
        reverts: eventId.optional(),
      })
      .optional(),
  }),
  fitsKind({ kind, content }, { kinds }) {
    const schema = kinds.find(({ name }) => name === kind)?.versions?.content;
    return content === null || !schema || schema.safeParse(content).success;
  },
  noun: ({ payload }) => payload.kind,
  standsForSubject: true,
  needsAuthority: ({ payload }, { kinds }) =>
    payload.judgment !== undefined ||
    !kinds.find(({ name }) => name === payload.kind)?.versions?.savedFreely,
  searchText: ({ payload }, workspace) => versionText(workspace, payload),
  headline: async ({ payload }, workspace) =>
    (await versionText(workspace, payload)).split("\n", 1).join(),
});

type VersionPayload = EventOf<typeof versionRecorded>["payload"];
export type Version<Content = unknown> = LedgerEvent<
  Omit<VersionPayload, "content"> & { content: Content | null }
>;

export const versionsView: CoreView = {
  name: "versions",
  version: 1,
  types: [versionRecorded.type],
  tables: {
    versions: `
      CREATE TABLE versions (
        position INTEGER PRIMARY KEY, id TEXT UNIQUE, subject TEXT, kind TEXT, proposal TEXT, head INTEGER
      );
      CREATE INDEX versions_heads ON versions (subject) WHERE head;
      CREATE INDEX versions_heads_by_kind ON versions (kind) WHERE head;
      CREATE INDEX versions_by_proposal ON versions (proposal) WHERE proposal NOTNULL`,
    version_parents: "CREATE TABLE version_parents (id TEXT PRIMARY KEY) WITHOUT ROWID",
  },
  hashed: ["SELECT id, subject, head FROM versions ORDER BY id"],
  fold: (events) => (db) => {
    for (const event of events) {
      if (!isOfType(event, versionRecorded)) continue;
      const { kind, parents, judgment } = event.payload;
      for (const parent of parents) {
        db.run("INSERT OR IGNORE INTO version_parents VALUES (?)", parent);
        db.run("UPDATE versions SET head = 0 WHERE id = ?", parent);
      }
      db.run(
        "INSERT INTO versions VALUES (?1, ?2, ?3, ?4, ?5, ?2 NOT IN version_parents)",
        event.position,
        event.id,
        event.subject,
        kind,
        judgment?.proposal ?? null,
      );
    }
  },
};

/** More than one head compete. */
export function headsOf<Content>(db: Database, subject: string): Version<Content>[] {
  return selectVersions(db, "subject = ? AND head", subject);
}

export function headIdsOf(db: Database, subject: string): string[] {
  const sql = "SELECT id FROM versions WHERE subject = ? AND head ORDER BY position";
  return db.all<{ id: string }>(sql, subject).map(({ id }) => id);
}

export function versionsAppendedBy(db: Database, { id, subject }: LedgerEvent) {
  return versionsFrom(db, subject).filter(({ payload }) => payload.judgment?.decision === id);
}

export function versionsFrom(db: Database, proposalId: string) {
  return selectVersions(db, "proposal = ?", proposalId);
}

/** The last version that all descend from. Where several are last, it is the last before those. */
export function mergeBase<Content>(
  db: Database,
  versions: Version<Content>[],
): Version<Content> | undefined {
  const lines = versions.map((version) => {
    const line = new Map([[version.id, version]]);
    for (const { payload } of line.values()) {
      for (const id of payload.parents) {
        const parent = eventById<Version<Content>["payload"]>(db, id);
        if (parent) line.set(id, parent);
      }
    }
    return line;
  });
  const shared = [...(lines[0]?.values() ?? [])].filter(({ id }) =>
    lines.every((it) => it.has(id)),
  );
  const last = unreplaced(shared, ({ payload }) => payload.parents);
  return last.length > 1 ? mergeBase(db, last) : last[0];
}

/** Appends a version while its parents are heads; a first version needs a subject with none. */
export function appendVersion(
  action: Action,
  { subject, ...version }: NextVersion & Omit<VersionPayload, "parents" | "content">,
  actor?: string,
): Version {
  action.guard(subject);
  requireHeads(action.workspace.db, subject, version.parents);
  return action.record(versionRecorded, subject, version, { actor });
}

export function requireHeads(
  db: Database,
  subject: string,
  parents: readonly string[],
  wayOut = "Make the change again on the newer version.",
): void {
  const heads = headIdsOf(db, subject);
  const isCurrent =
    parents.length > 0 ? parents.every((id) => heads.includes(id)) : heads.length === 0;
  if (isCurrent) return;
  fail(
    "STALE_BASE",
    `${shortId(subject)} has moved on to version ${heads.map(shortId).join(" and ")} since this was written.`,
    `Nothing was changed. ${wayOut}`,
  );
}

function selectVersions<Content>(db: Database, where: string, value: string) {
  const clauses = `JOIN (SELECT position AS at FROM versions WHERE ${where}) ON position = at ORDER BY at`;
  return selectEvents<Version<Content>["payload"]>(db, clauses, value);
}

async function versionText(
  workspace: Workspace,
  { kind, content }: { kind: string; content?: unknown },
) {
  const { versions } = await kindNamed(workspace, kind);
  return content !== null && versions ? versions.text(workspace, content) : "";
}
