import { headsOf } from "../../review/versions.ts";
import type { TextRef } from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import {
  addressOf,
  type Collection,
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
  const item = await readVersion<Values[Name]>(
    ledger,
    heads.findLast(({ payload }) => payload.content),
  );
  return item && { ...item, heads: heads.map((head) => head.id) };
}

/** Those of the ids that exist, in the order given. */
export async function readEach<Name extends Collection>(
  workspace: Workspace,
  collection: Name,
  ids: readonly string[],
) {
  const items: Current<Values[Name]>[] = [];
  for (const id of new Set(ids)) {
    const item = await readCurrent(workspace, collection, id);
    if (item) items.push(item);
  }
  return items;
}

/** By id. For a collection that stays small, or a store that does. */
export async function readAll<Name extends Collection>(workspace: Workspace, collection: Name) {
  const db = await workspace.db.including(stateHeadsView);
  const sql = "SELECT DISTINCT id FROM state_heads WHERE collection = ? ORDER BY id";
  return readEach(
    workspace,
    collection,
    db.all<{ id: string }>(sql, collection).map(({ id }) => id),
  );
}

/** The active memory entries that name a record among their related state. */
export async function memoriesAbout(workspace: Workspace, recordId: string, limit: number) {
  const db = await workspace.db.including(stateHeadsView);
  const sql =
    "SELECT DISTINCT memory AS id FROM state_related WHERE record = ? ORDER BY memory LIMIT ?";
  return readEach(
    workspace,
    "memory",
    db.all<{ id: string }>(sql, recordId, limit).map(({ id }) => id),
  );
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
