import type { Revision } from "../../../review/events.ts";
import { loadReview } from "../../../review/load.ts";
import { proposalsView } from "../../../review/proposals-view.ts";
import { isAcceptance, type Review, statusOf } from "../../../review/settle.ts";
import { ifThere } from "../../../review/texts.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { blobId } from "../carry.ts";
import { readFileList } from "../file-list.ts";
import { changeOf } from "../files.ts";
import { codeKind } from "../kind.ts";
import type { FileChange } from "../schema.ts";

export interface Accepted {
  review: Review;
  revision: Revision;
  files: FileChange[];
}

/** Each code revision whose acceptance stands, oldest first, if its whole files are listed. */
export async function acceptedRevisions({ views, ledger }: Workspace): Promise<Accepted[]> {
  const db = await views.current(proposalsView);
  const sql = "SELECT id FROM proposals WHERE kind = ? ORDER BY position";
  const reviews = db
    .all<{ id: string }>(sql, codeKind.name)
    .flatMap(({ id }) => loadReview(db, id) ?? []);
  const accepted: Accepted[] = [];
  for (const review of reviews) {
    for (const revision of review.revisions) {
      if (!isAcceptance(statusOf(review, revision))) continue;
      const change = changeOf(revision);
      if (change.hunksOnly) continue;
      const files = await ifThere(readFileList(ledger, change.files));
      if (files) accepted.push({ review, revision, files });
    }
  }
  return accepted;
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
