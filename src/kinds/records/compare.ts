import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Base } from "../../review/events.ts";
import { diffLines, type LineRange } from "../../review/lines.ts";
import { hasMoved } from "../../review/overtaken.ts";
import { formatPatch } from "../../review/patch.ts";
import { eventById } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import type { StateChange } from "./change.ts";
import { addressOf, type Collection, type StateVersion } from "./collections.ts";
import type { Fields } from "./schema/fields.ts";

export const fieldChange = z.object({
  field: z.string(),
  before: z.unknown().optional().describe("Absent where the field is new"),
  after: z.unknown().optional().describe("Absent where the field is gone"),
  bookkeeping: z.boolean().describe("Countersign keeps it; no proposer chose its value"),
});
export type FieldChange = z.output<typeof fieldChange>;

const KEPT_IN_RECORDS = ["id", "as_of", "latest_journal_entry_id", "evidence_refs"];
const KEPT_ELSEWHERE = ["id", "created_at", "updated_at"];

export interface Sides {
  collection: Collection;
  before?: Fields;
  after?: Fields;
}

export function changedFields({ collection, before = {}, after = {} }: Sides): FieldChange[] {
  const kept = collection === "record" ? KEPT_IN_RECORDS : KEPT_ELSEWHERE;
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...is.keys(), ...was.keys()])]
    .filter((field) => !isDeepStrictEqual(was.get(field), is.get(field)))
    .map((field) => ({
      field,
      before: was.get(field),
      after: is.get(field),
      bookkeeping: kept.includes(field),
    }));
}

/** Both sides of each edit. A side is absent where there is no value, or its content is unavailable. */
export function sidesOf(workspace: Workspace, { edits }: StateChange) {
  return Promise.all(
    edits.map(async (edit) => ({
      ...edit,
      ...addressOf(edit.subject),
      before: await valueOn(workspace, edit.parents),
      after: await workspace.ledger.findJson<Fields>(edit.content.body),
    })),
  );
}

/** The value that a version with these parents was made from. */
export async function valueOn({ db, ledger }: Workspace, parents: readonly string[]) {
  const bases = parents.map((id) => eventById<StateVersion["payload"]>(db, id)?.payload.content);
  return ledger.findJson<Fields>(bases.findLast(Boolean)?.body);
}

export function basesOf({ edits }: StateChange): Base[] {
  return edits.map(({ subject, parents }) => ({ subject, parents, onEveryHead: true }));
}

/** The subjects that have a head which the change was not made on. */
export function movedIn(db: Database, change: StateChange): string[] {
  return basesOf(change)
    .filter((base) => hasMoved(db, base))
    .map(({ subject }) => subject);
}

export function linesOf(value: Fields | undefined): string {
  return value ? `${JSON.stringify(value, null, 2)}\n` : "";
}

/** The lines of `linesOf` that each field takes. */
export function fieldLines(value: Fields = {}): Map<string, LineRange> {
  let end = 1;
  return new Map(
    Object.entries(value).map(([field, held]) => {
      const start = end + 1;
      end += JSON.stringify(held, null, 2).split("\n").length;
      return [field, { start, end }];
    }),
  );
}

export function patchOf({ id, before, after }: Sides & { id: string }): string {
  return formatPatch(diffLines(linesOf(before), linesOf(after)), id, { isNew: !before });
}
