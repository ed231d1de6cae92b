import { isDeepStrictEqual } from "node:util";
import { shortId } from "../../base/ids.ts";
import { QUOTED_CHARACTERS } from "../../review/anchor.ts";
import {
  type Comment,
  checkRecorded,
  commentAdded,
  commentCorrected,
  type Decision,
  decisionMade,
  type Question,
  questionAnswered,
  questionAsked,
  type Revision,
} from "../../review/events.ts";
import { trackInput } from "../../review/schema.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import {
  byId,
  namedFirst,
  ofType,
  type SnapshotFile,
  type SourceEvent,
  type Target,
  type Typed,
} from "./format.ts";
import { linesAt, type Revisions } from "./revisions.ts";
import { actorOf, type Seal, type Translation } from "./translation.ts";

type Observation = Typed<"t:03">;
type Anchor = Comment["payload"]["anchor"];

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

  const namesOf = (each: Observation) => [...superseded(each), ...answered(each)];
  for (const [id, observation] of namedFirst(observations, namesOf)) {
    const { event, target, title } = observation;
    const { revision, snapshot = [] } = revisions.get(target.revisionId) ?? {};
    if (!revision) continue;
    const words = out.words(event, title);
    const earlier = among(superseded(observation));
    const [first] = earlier;

    const isCorrected = (each: Added) =>
      each.comment === first?.comment && isRewording(each.observation, observation);
    if (first && earlier.every(isCorrected)) {
      const correction = await out.add(event, commentCorrected, revision.subject, (seal) => ({
        comment: first.comment.id,
        body: seal(words),
        supersedes: earlier.flatMap((each) => each.correction ?? []),
      }));
      added.set(id, { observation, comment: first.comment, correction: correction.id });
      continue;
    }
    // A reply has no anchor, so one about other lines starts its own thread.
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
function addRemark(out: Translation, event: SourceEvent, on: Revision, headline: string) {
  return out.add(event, commentAdded, on.subject, (seal) => ({
    revision: on.id,
    body: seal(out.words(event, headline)),
    track: trackOf(event),
  }));
}

/** Decisions and questions have no anchor, so their text names the file and lines. */
function placeOf({ filePath, startLine, endLine }: Target): string | undefined {
  if (!filePath) return undefined;
  const lines = [...new Set([startLine, endLine])].filter(Boolean).join("-");
  return `About ${filePath}${lines && `:${lines}`}`;
}

function trackOf({ target }: SourceEvent): string | undefined {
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

function anchorAt(target: Target, snapshot: SnapshotFile[], seal: Seal): Anchor {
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
  const lines = { start, end };
  return { path, side, lines, quote: quote === undefined ? undefined : seal(quote) };
}

/** One that was skipped neither passed nor failed, so it is a comment. */
export async function addChecks(out: Translation, events: SourceEvent[], revisions: Revisions) {
  for (const check of byId(ofType(events, "t:12"), (each) => each.validationCheckId).values()) {
    const { event, target, checkName, status, command } = check;
    const { revision } = revisions.get(target.revisionId) ?? {};
    if (!revision) continue;
    if (status === "skipped") {
      await addRemark(out, event, revision, `Skipped the check ${checkName}`);
      continue;
    }
    const exitCode = status === "passed" ? 0 : check.exitCode || 1;
    const stated = `Pointbreak recorded it as ${status}, with exit code ${check.exitCode ?? "unknown"}.`;
    const output = out.words(event);
    await out.add(event, checkRecorded, revision.subject, (seal) => ({
      revision: revision.id,
      name: seal(checkName),
      command: command ? seal(command) : undefined,
      output: output ? seal(output) : undefined,
      note: exitCode === check.exitCode && status !== "errored" ? undefined : seal(stated),
      exitCode,
      observed: false,
    }));
  }
}

/** Only a person answers. An agent's response is a comment, and leaves the question open. */
export async function addQuestions(out: Translation, events: SourceEvent[], revisions: Revisions) {
  const asked = new Map<string, { question: Question; revision: Revision }>();
  const requests = byId(ofType(events, "t:05"), (each) => each.inputRequestId);
  for (const [id, { event, target, title }] of requests) {
    const { revision } = revisions.get(target.revisionId) ?? {};
    if (!revision) continue;
    const question = await out.add(event, questionAsked, revision.subject, (seal) => ({
      revision: revision.id,
      body: seal(out.words(event, [title, placeOf(target)].filter(Boolean).join("\n\n"))),
      blocking: event.assertionMode === "operative",
    }));
    asked.set(id, { question, revision });
  }

  const responses = byId(ofType(events, "t:06"), (each) => each.inputRequestResponseId);
  for (const { event, inputRequestId, outcome } of responses.values()) {
    const { question, revision } = asked.get(inputRequestId) ?? {};
    if (!question || !revision) continue;
    if (isPerson(actorOf(event))) {
      await out.add(event, questionAnswered, question.subject, (seal) => ({
        question: question.id,
        body: seal(out.words(event, outcome)),
        replaces: [],
      }));
    } else {
      const headline = `Response to question ${shortId(question.id)}: ${outcome}`;
      await addRemark(out, event, revision, headline);
    }
  }
}

/** Each keeps its writer as its actor, so trust alone says whether it counts. */
export async function addDecisions(out: Translation, events: SourceEvent[], revisions: Revisions) {
  const assessments = byId(ofType(events, "t:04"), ({ assessmentId }) => assessmentId);
  const added = new Map<string, Decision>();

  for (const [id, each] of namedFirst(assessments, (one) => one.replacesAssessmentIds ?? [])) {
    const { event, target, assessment: value } = each;
    const { revision } = revisions.get(target.revisionId) ?? {};
    if (!revision) continue;
    const actor = actorOf(event);
    const replaced = (each.replacesAssessmentIds ?? [])
      .flatMap((one) => added.get(one) ?? [])
      .filter(({ payload }) => payload.revision === revision.id)
      // Someone else's may not count here, and then could not replace those before it.
      .flatMap((one) => [one.id, ...(one.actor === actor ? [] : one.payload.replaces)]);
    const replaces = [...new Set(replaced)];
    const words = out.words(event, placeOf(target));
    const decision = await out.add(event, decisionMade, revision.subject, (seal) => ({
      revision: revision.id,
      value,
      body: words ? seal(words) : undefined,
      track: trackOf(event),
      replaces,
    }));
    added.set(id, decision);
  }
}
