import { judgedVersion } from "../../kinds/records/journal.ts";
import type { Current } from "../../kinds/records/read.ts";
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
  const judged = judgedVersion(db, version);
  const sql =
    "SELECT 1 FROM proposals INDEXED BY proposals_disputed WHERE id = ? AND status = 'ambiguous'";
  const isDisputed = judged && db.get(sql, judged.payload.judgment?.proposal ?? "") !== undefined;
  const cited = refs.length > 0 ? refs : version.payload.evidence;
  return {
    id,
    accepted_by: judged?.actor,
    evidence_refs: cited.slice(-MOST_EVIDENCE),
    disputed: heads.length > 1 || isDisputed || undefined,
  };
}
