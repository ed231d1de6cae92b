import * as z from "zod";
import type { Revision } from "../../review/events.ts";
import { findTarget, type Target } from "../../review/load.ts";
import { isReader } from "../../review/since.ts";
import { eventId } from "../../store/ledger/event.ts";
import { eventsOf } from "../../store/views/events.ts";
import { defineEvent } from "../../store/workspace/feature.ts";
import type { Call, Since } from "../../store/workspace/workspace.ts";
import { type CodeChange, codeChange } from "./schema.ts";

export const filesRead = defineEvent({
  type: "files.read",
  payload: z.object({
    revision: eventId,
    /** Places in the revision's file list, which fixes each file's path and both its contents. */
    files: z.array(z.int().nonnegative()),
  }),
  noun: () => "reading",
  needsAuthority: () => true,
  withoutPasskey: true,
  headline: async ({ payload: { files } }) =>
    files.length === 1 ? "Read 1 file" : `Read ${files.length} files`,
});

/** A revision, and which places in its file list were read. */
export interface Seen {
  change: CodeChange;
  read: Set<number> | "all";
}

/** The revision that a comparison starts from, then those before it in which more may be read. */
export async function seenSince({ workspace, actor }: Call, since: Since): Promise<Seen[]> {
  const target = await findTarget(workspace, since.revision);
  const { revisions, decisions } = target.review;
  const whollyRead = decisions
    .filter((decision) => decision.payload.readAll !== false && isReader(actor, decision))
    .map(({ payload }) => payload.revision);
  const marks = marksOf(target, actor);
  const seenOf = ({ id, payload }: Revision): Seen => ({
    change: codeChange.parse(payload.change),
    read:
      !since.onlyRead || whollyRead.includes(id)
        ? "all"
        : new Set(
            marks.flatMap((mark) => (mark.payload.revision === id ? mark.payload.files : [])),
          ),
  });
  const seen = revisions.slice(0, revisions.indexOf(target.revision) + 1).map(seenOf);
  const firstRead = seen.findIndex(({ read }) => read === "all" || read.size > 0);
  return seen.slice(since.onlyRead ? firstRead : -1).reverse();
}

export function marksOf({ db, review }: Target, actor: string) {
  return eventsOf(db, review.id, filesRead).filter((mark) => isReader(actor, mark));
}
