import { judgedVersion } from "../../kinds/records/journal.ts";
import type { Current } from "../../kinds/records/read.ts";
import type { Snapshot } from "../../store/views/snapshot.ts";

/** What records and remembered facts have in common, as things that were accepted. */

const MOST_EVIDENCE = 3;

export function sourceOf({ id, version, body }: Current<unknown>) {
  return { madeFrom: [body], watermarks: [`${id}@${version.id}`], version };
}

export function provenanceOf(
  db: Snapshot,
  { id, version, heads }: Current<unknown>,
  refs: string[],
) {
  const judged = judgedVersion(db, version);
  const isDisputed = disputedProposals(db).has(judged?.payload.judgment?.proposal);
  const cited = refs.length > 0 ? refs : version.payload.evidence;
  return {
    id,
    accepted_by: judged?.actor,
    evidence_refs: cited.slice(-MOST_EVIDENCE),
    disputed: heads.length > 1 || isDisputed || undefined,
  };
}

function disputedProposals(db: Snapshot): Set<string | undefined> {
  const sql = "SELECT id FROM proposals WHERE status = 'ambiguous'";
  return db.once(sql, () => new Set(db.all<{ id: string }>(sql).map(({ id }) => id)));
}
