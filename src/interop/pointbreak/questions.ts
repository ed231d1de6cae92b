import { shortId } from "../../base/ids.ts";
import { type Question, questionAnswered, questionAsked } from "../../review/events.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { addRemark, placeOf } from "./comments.ts";
import { ofType, type SourceEvent } from "./format.ts";
import { byId } from "./links.ts";
import type { Revisions } from "./revisions.ts";
import { actorOf, type Translation } from "./translation.ts";

/** Only a person answers. An agent's response is a comment, and leaves the question open. */
export async function addQuestions(out: Translation, events: SourceEvent[], revisions: Revisions) {
  const asked = new Map<string, Question>();
  for (const [id, { event, target, title }] of byId(
    ofType(events, "t:05"),
    (each) => each.inputRequestId,
  )) {
    const { revision } = revisions.get(target.revisionId) ?? {};
    if (!revision) continue;
    const question = await out.add(event, questionAsked, revision.subject, (seal) => ({
      revision: revision.id,
      body: seal(out.words(event, [title, placeOf(target)].filter(Boolean).join("\n\n"))),
      blocking: event.assertionMode === "operative",
    }));
    asked.set(id, question);
  }

  const responses = byId(ofType(events, "t:06"), (each) => each.inputRequestResponseId);
  for (const { event, inputRequestId, outcome } of responses.values()) {
    const question = asked.get(inputRequestId);
    if (!question) continue;
    if (isPerson(actorOf(event))) {
      await out.add(event, questionAnswered, question.subject, (seal) => ({
        question: question.id,
        body: seal(out.words(event, outcome)),
        replaces: [],
      }));
    } else {
      const headline = `Response to question ${shortId(question.id)}: ${outcome}`;
      await addRemark(out, event, question.subject, question.payload.revision, headline);
    }
  }
}
