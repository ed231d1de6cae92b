import { judgmentOf } from "../../kinds/records/journal.ts";
import type { Current } from "../../kinds/records/read.ts";
import { loadReview } from "../../review/load.ts";
import { eventById } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";

/** What records and remembered facts have in common, as things that were accepted. */

const MOST_EVIDENCE = 3;

export function sourceOf({ id, version, body }: Current<unknown>) {
  return { madeFrom: [body], watermarks: [`${id}@${version.id}`], version };
}

export function provenanceOf(
  db: Database,
  { id, version, heads }: Current<unknown>,
  refs: string[],
) {
  const judgment = judgmentOf(db, version);
  const review = judgment && loadReview(db, judgment.proposal);
  const cited = refs.length > 0 ? refs : version.payload.evidence;
  return {
    id,
    accepted_by: judgment && eventById(db, judgment.decision)?.actor,
    evidence_refs: cited.slice(-MOST_EVIDENCE),
    disputed: heads.length > 1 || review?.status === "ambiguous" || undefined,
  };
}
