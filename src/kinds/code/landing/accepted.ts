import { memoize } from "../../../base/memoize.ts";
import type { Revision } from "../../../review/events.ts";
import { loadReview } from "../../../review/load.ts";
import { isAcceptance, type Review, statusOf } from "../../../review/settle.ts";
import { ifThere } from "../../../review/texts.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { blobId } from "../carry.ts";
import type { FileChange } from "../schema.ts";
import { acceptedView, type Edits, filedUnder, readEdits } from "./accepted-view.ts";

export interface Accepted extends Edits {
  review: Review;
  revision: Revision;
}

/** The revisions whose acceptance stands, among those filed under any of some keys. */
export type FindAccepted = (keys: readonly number[], most?: number) => Promise<Accepted[]>;

/** A revision is read once, and is the same object in every answer. */
export function acceptedFinder(workspace: Workspace): FindAccepted {
  const { db } = workspace;
  let folding: Promise<unknown> | undefined;
  const load = memoize(
    (id, _) => id,
    async (id: string, proposalId: string): Promise<Accepted[]> => {
      const review = loadReview(db, proposalId);
      const revision = review?.revisions.find((each) => each.id === id);
      if (!review || !revision || !isAcceptance(statusOf(review, revision))) return [];
      const edits = await readEdits(workspace.ledger, revision);
      return edits ? [{ review, revision, ...edits }] : [];
    },
  );
  return async (keys, most) => {
    await (folding ??= db.including(acceptedView(workspace)));
    const found = new Set<Accepted>();
    for (const { id, subject } of [...new Set(keys)].flatMap((key) => filedUnder(db, key, most))) {
      for (const accepted of await load(id, subject)) found.add(accepted);
    }
    return [...found];
  };
}

/** The same order in every replica. It only says which to try or to show first. */
export function oldestFirst({ revision: one }: Accepted, { revision: other }: Accepted): number {
  return Date.parse(one.occurredAt) - Date.parse(other.occurredAt) || (one.id < other.id ? -1 : 1);
}

/** The reviewer read stored bytes, and commits hold git's ids. A forged list could pair any two. */
export async function namesWhatItShows(ledger: Ledger, files: FileChange[]): Promise<boolean> {
  for (const version of files.flatMap(({ before, after }) => [before, after])) {
    if (!version?.content) continue;
    const bytes = await ifThere(ledger.bytes(version.content));
    if (!bytes || blobId(bytes, version) !== version.oid) return false;
  }
  return true;
}
