import { subjectOf as sourceSubjectOf } from "../../evidence/ingest/observation.ts";
import { sourceEventByEventId } from "../../evidence/ingest/read.ts";
import { headlineOf } from "../../evidence/stream/wording.ts";
import { eventBehind } from "../../kinds/records/evidence.ts";
import { refsIn } from "../../store/ledger/content.ts";
import { eventById, selectEvents } from "../../store/views/events.ts";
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
  const id = await eventBehind(workspace, ref, citing.version);
  const source = id && (await sourceEventByEventId(workspace, id));
  if (source) {
    const { summary, observed_at } = source.event;
    return supporting(citing, "evidence", { ref, summary: clipped(summary), observed_at }, [
      source.ref,
    ]);
  }
  const { db } = workspace;
  // A source event whose content is erased is still known by its subject.
  const [event] = id
    ? [eventById(db, id)]
    : selectEvents(db, "WHERE subject = ? AND counts LIMIT 1", sourceSubjectOf(ref));
  if (!event) return supporting(citing, "unresolved", ref, []);
  const madeFrom = refsIn(event.payload).map((each) => each.ref);
  return supporting(
    citing,
    "evidence",
    { ref, summary: await headlineOf(workspace, event) },
    madeFrom,
  );
}
