import { decisionMade } from "../../review/events.ts";
import { placeOf, trackOf } from "./comments.ts";
import { ofType, type SourceEvent } from "./format.ts";
import { byId, namedFirst } from "./links.ts";
import type { Revisions } from "./revisions.ts";
import { actorOf, type Translation } from "./translation.ts";

/** Each keeps its writer as its actor, so trust alone says whether it counts. */
export async function addDecisions(out: Translation, events: SourceEvent[], revisions: Revisions) {
  const assessments = byId(ofType(events, "t:04"), ({ assessmentId }) => assessmentId);
  const added = new Map<
    string,
    { revisionId: string; actor: string; id: string; replaces: string[] }
  >();

  for (const [id, each] of namedFirst(assessments, (one) => one.replacesAssessmentIds ?? [])) {
    const { event, target, assessment: value } = each;
    const { revision } = revisions.get(target.revisionId) ?? {};
    if (!revision) continue;
    const actor = actorOf(event);
    const replaced = (each.replacesAssessmentIds ?? [])
      .flatMap((one) => added.get(one) ?? [])
      .filter(({ revisionId }) => revisionId === target.revisionId)
      // Someone else's may not count here, and then could not replace those before it.
      .flatMap((one) => [one.id, ...(one.actor === actor ? [] : one.replaces)]);
    const replaces = [...new Set(replaced)];
    const words = out.words(event, placeOf(target));
    const decision = await out.add(event, decisionMade, revision.subject, (seal) => ({
      revision: revision.id,
      value,
      body: words ? seal(words) : undefined,
      track: trackOf(event),
      replaces,
    }));
    added.set(id, { revisionId: target.revisionId, actor, id: decision.id, replaces });
  }
}
