import { subjectOf as sourceSubjectOf } from "../../evidence/ingest/observation.ts";
import { evidenceFor } from "../../evidence/ingest/read.ts";
import { headlineOf } from "../../evidence/stream/wording.ts";
import { subjectOf } from "../../kinds/records/collections.ts";
import { refsIn } from "../../store/ledger/content.ts";
import { factById, selectFacts } from "../../store/views/events.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { isIn, type Offer, supporting } from "./budget.ts";
import { clipped } from "./quoting.ts";

const EVIDENCED_OFFERS = 20;

/** What the best of the offered facts and records rest on. Each ref is told once. */
export async function gatherEvidence(workspace: Workspace, offers: readonly Offer[]) {
  const found = new Map<string, Offer>();
  for (const section of ["memory", "state"] as const) {
    for (const offer of offers.filter(isIn(section)).slice(0, EVIDENCED_OFFERS)) {
      for (const ref of offer.entry.evidence_refs ?? []) {
        if (!found.has(ref)) found.set(ref, await resolve(workspace, offer, ref));
      }
    }
  }
  return [...found.values()];
}

async function resolve(workspace: Workspace, citing: Offer, ref: string): Promise<Offer> {
  const [source] = await evidenceFor(workspace, ref);
  if (source) {
    const { summary, observed_at } = source.event;
    return supporting(citing, "evidence", { ref, summary: clipped(summary), observed_at }, [
      source.ref,
    ]);
  }
  const db = await workspace.views.current();
  const subjects = [subjectOf("record", ref), subjectOf("memory", ref), sourceSubjectOf(ref)];
  const fact =
    factById(db, ref) ??
    selectFacts(
      db,
      "WHERE subject IN (?, ?, ?) AND counts ORDER BY position DESC LIMIT 1",
      ...subjects,
    )[0];
  if (!fact) return supporting(citing, "unresolved", ref, []);
  const madeFrom = refsIn(fact.payload).map((each) => each.ref);
  return supporting(
    citing,
    "evidence",
    { ref, summary: await headlineOf(workspace, fact) },
    madeFrom,
  );
}
