import { judgmentOf } from "../../kinds/records/journal.ts";
import type { Current } from "../../kinds/records/read.ts";
import type { Database } from "../../store/views/view.ts";

/** What records and remembered facts have in common, as things that were accepted. */

const MOST_EVIDENCE = 3;
const JUDGED = `SELECT (SELECT actor FROM events WHERE id = ?) AS actor,
  (SELECT status FROM proposals WHERE id = ?) AS status`;

export function sourceOf({ id, version, body }: Current<unknown>) {
  return { madeFrom: [body], watermarks: [`${id}@${version.id}`], version };
}

export function provenanceOf(
  db: Database,
  { id, version, heads }: Current<unknown>,
  refs: string[],
) {
  const judgment = judgmentOf(db, version);
  const judged =
    judgment &&
    db.get<{ actor: string | null; status: string | null }>(
      JUDGED,
      judgment.decision,
      judgment.proposal,
    );
  const cited = refs.length > 0 ? refs : version.payload.evidence;
  return {
    id,
    accepted_by: judged?.actor ?? undefined,
    evidence_refs: cited.slice(-MOST_EVIDENCE),
    disputed: heads.length > 1 || judged?.status === "ambiguous" || undefined,
  };
}
