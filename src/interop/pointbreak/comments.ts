import { isDeepStrictEqual } from "node:util";
import { QUOTED_CHARACTERS } from "../../review/anchor.ts";
import { type Comment, commentAdded, commentCorrected } from "../../review/events.ts";
import { trackInput } from "../../review/schema.ts";
import { ofType, type SnapshotFile, type SourceEvent, type Target, type Typed } from "./format.ts";
import { byId, namedFirst } from "./links.ts";
import type { Revisions } from "./revisions.ts";
import { linesAt } from "./snapshot.ts";
import type { Seal, Translation } from "./translation.ts";

type Observation = Typed<"t:03">;

interface Added {
  observation: Observation;
  comment: Comment;
  /** Set where the observation became a new wording of that comment. */
  correction?: string;
}

/** An observation is a comment, a reply to one, or its author's correction of one. */
export async function addComments(out: Translation, events: SourceEvent[], revisions: Revisions) {
  const observations = byId(ofType(events, "t:03"), ({ observationId }) => observationId);
  const added = new Map<string, Added>();
  const among = (ids: string[]) => ids.flatMap((id) => added.get(id) ?? []);

  for (const [id, observation] of namedFirst(observations, (each) => [
    ...superseded(each),
    ...answered(each),
  ])) {
    const { event, target, title } = observation;
    const { revision, snapshot = [] } = revisions.get(target.revisionId) ?? {};
    if (!revision) continue;
    const words = out.words(event, title);
    const earlier = among(superseded(observation));
    const [first] = earlier;

    if (
      first &&
      earlier.every(
        (each) => each.comment === first.comment && isRewording(each.observation, observation),
      )
    ) {
      const correction = await out.add(event, commentCorrected, revision.subject, (seal) => ({
        comment: first.comment.id,
        body: seal(words),
        supersedes: earlier.flatMap((each) => each.correction ?? []),
      }));
      added.set(id, { observation, comment: first.comment, correction: correction.id });
      continue;
    }
    // With a place of its own it starts a thread, since a reply has none.
    const parent = among([...answered(observation), ...superseded(observation)]).find(
      (each) =>
        each.comment.subject === revision.subject &&
        (!target.filePath || isDeepStrictEqual(each.observation.target, target)),
    )?.comment;
    const note = first ? "\n\n(It supersedes an earlier observation.)" : "";
    const comment = await out.add(event, commentAdded, revision.subject, (seal) => ({
      revision: parent?.payload.revision ?? revision.id,
      body: seal(words + note),
      track: trackOf(event),
      replyTo: parent && (parent.payload.replyTo ?? parent.id),
      anchor: parent ? undefined : anchorAt(target, snapshot, seal),
    }));
    added.set(id, { observation, comment });
  }
}

/** A comment for what the review loop has no other place for. */
export function addRemark(
  out: Translation,
  event: SourceEvent,
  subject: string,
  revision: string,
  headline: string,
) {
  return out.add(event, commentAdded, subject, (seal) => ({
    revision,
    body: seal(out.words(event, headline)),
    track: trackOf(event),
  }));
}

/** Decisions and questions have no anchor, so they say their place. */
export function placeOf({ filePath, startLine, endLine }: Target): string | undefined {
  if (!filePath) return undefined;
  const lines = [...new Set([startLine, endLine])].filter(Boolean).join("-");
  return `About ${filePath}${lines && `:${lines}`}`;
}

export function trackOf({ target }: SourceEvent): string | undefined {
  return trackInput.safeParse(target.trackId?.replace(/\s+/g, "-")).data;
}

function superseded({ supersedesObservationIds }: Observation): string[] {
  return supersedesObservationIds ?? [];
}

function answered({ target, respondsToObservationIds }: Observation): string[] {
  return [target.observationId ?? [], respondsToObservationIds ?? []].flat();
}

function isRewording(earlier: Observation, later: Observation): boolean {
  const isSameWriter = earlier.event.writer.actorId === later.event.writer.actorId;
  return isSameWriter && isDeepStrictEqual(earlier.target, later.target);
}

function anchorAt(
  target: Target,
  snapshot: SnapshotFile[],
  seal: Seal,
): Comment["payload"]["anchor"] {
  const { filePath, startLine: start } = target;
  if (!filePath) return undefined;
  const file =
    snapshot.find(({ new_path }) => new_path === filePath) ??
    snapshot.find(({ old_path }) => old_path === filePath);
  const side = target.side === "old" || file?.status === "deleted" ? "before" : "after";
  const path = seal(file?.new_path ?? filePath);
  if (!start) return { path, side };
  const end = Math.max(target.endLine ?? start, start);
  const quote = file && linesAt(file, side, start, end)?.slice(0, QUOTED_CHARACTERS);
  return {
    path,
    side,
    lines: { start, end },
    quote: quote === undefined ? undefined : seal(quote),
  };
}
