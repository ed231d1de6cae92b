import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { headsOf, versionRecorded } from "../../review/versions.ts";
import type { TextRef } from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import type { Database } from "../../store/views/view.ts";
import { staleSubjects } from "../../store/workspace/watcher.ts";
import type { Staleness, Workspace } from "../../store/workspace/workspace.ts";
import {
  addressOf,
  type Collection,
  collection,
  nounOf,
  type StateContent,
  type StateVersion,
  subjectOf,
  type Values,
} from "./collections.ts";
import { stateHeadsView } from "./heads-view.ts";

/** A record, memory entry, action, persona or policy, as one version has it. */
export interface Item<Value> {
  id: string;
  value: Value;
  version: StateVersion;
  /** The content that holds the value, for a `madeFrom`. */
  body: TextRef;
}

export interface Current<Value> extends Item<Value> {
  /** More than one compete, and the item is then disputed. */
  heads: string[];
}

/** Only what was accepted or imported is ever found. Nothing, also where its content is unavailable. */
export async function readCurrent<Name extends Collection>(
  { db, ledger }: Workspace,
  collection: Name,
  id: string,
): Promise<Current<Values[Name]> | undefined> {
  const heads = headsOf<StateContent>(db, subjectOf(collection, id));
  const inUse = heads.findLast(({ payload }) => payload.content);
  const item = await readVersion<Values[Name]>(ledger, inUse);
  return item && { heads: heads.map((head) => head.id), ...item };
}

/** Those of the ids that exist, in the order given. */
export async function readEach<Name extends Collection>(
  workspace: Workspace,
  collection: Name,
  ids: readonly string[],
) {
  const items = [...new Set(ids)].map((id) => readCurrent(workspace, collection, id));
  return (await Promise.all(items)).filter((item) => item !== undefined);
}

/** By id. For a collection that stays small, or a store that does. */
export async function readAll<Name extends Collection>(workspace: Workspace, collection: Name) {
  const db = await workspace.db.including(stateHeadsView);
  const sql = "SELECT DISTINCT id FROM state_heads WHERE collection = ? ORDER BY id";
  const ids = db.all<{ id: string }>(sql, collection).map(({ id }) => id);
  return readEach(workspace, collection, ids);
}

/** The active memory entries that name a record among their related state. */
export async function memoriesAbout(workspace: Workspace, recordId: string, limit: number) {
  const db = await workspace.db.including(stateHeadsView);
  const sql =
    "SELECT DISTINCT memory AS id FROM state_related WHERE record = ? ORDER BY memory LIMIT ?";
  const ids = db.all<{ id: string }>(sql, recordId, limit).map(({ id }) => id);
  return readEach(workspace, "memory", ids);
}

export async function readVersion<Value>(
  ledger: Ledger,
  version: StateVersion | undefined,
): Promise<Item<Value> | undefined> {
  const body = version?.payload.content?.body;
  const value = await ledger.findJson<Value>(body);
  if (!version || !body || !value) return undefined;
  return { id: addressOf(version.subject).id, value, version, body };
}

const LISTED_BY = {
  record: "state list",
  memory: "fact list",
  action: "state list --collection action",
  persona: "persona list",
  policy: "policy list",
};

/** The subject that an id stands for: as it is, with its collection before it, or as a unique prefix. */
export function findSubject(db: Database, given: string, only?: Collection): string {
  const within = only ? [only] : collection.options;
  const spellings = within.map((name) =>
    given.startsWith(`${name}:`) ? given : subjectOf(name, given),
  );
  const sql = "SELECT 1 FROM events WHERE subject = ? AND type = ? AND counts";
  const exact = spellings.find((subject) => db.get(sql, subject, versionRecorded.type));
  if (exact) return exact;

  // The first and the last match, since all between them may be versions of one subject.
  const end = (prefix: string, order: string) =>
    db.get<{ subject: string }>(
      `SELECT subject FROM events INDEXED BY events_by_subject
       WHERE subject > ?1 AND subject < ?1 || char(1114111) AND counts ORDER BY subject ${order}`,
      prefix,
    )?.subject ?? [];
  const [first, other] = new Set(
    spellings.flatMap((prefix) => ["ASC", "DESC"].flatMap((order) => end(prefix, order))),
  );
  if (first && other) {
    fail(
      "INVALID_INPUT",
      `"${given}" starts more than one id, such as ${addressOf(first).id} and ${addressOf(other).id}.`,
      "Type more of the id.",
    );
  }
  return first ?? notFound(only ?? "record", given);
}

export async function requireCurrent<Name extends Collection>(
  workspace: Workspace,
  name: Name,
  given: string,
) {
  const { id } = addressOf(findSubject(workspace.db, given, name));
  return (await readCurrent(workspace, name, id)) ?? notFound(name, given);
}

function notFound(name: Collection, id: string): never {
  const waiting = name === "record" ? " One that is only proposed is in `countersign inbox`." : "";
  return fail(
    "NOT_FOUND",
    `There is no ${nounOf(name)} "${id}".`,
    `\`countersign ${LISTED_BY[name]}\` lists them.${waiting}`,
  );
}

export const staleness = z
  .object({ reason: z.string(), proposalId: z.string().nullable() })
  .nullable()
  .describe("Why a fact waits to be reconfirmed");

/** By subject. Only facts cite code, so other subjects are not checked. */
export async function staleAmong(workspace: Workspace, subjects: readonly string[]) {
  const memories = subjects.filter((subject) => addressOf(subject).collection === "memory");
  return memories.length > 0 ? staleSubjects(workspace, memories) : new Map<string, Staleness>();
}
