import { headlineOf, searchTextOf } from "../../evidence/stream/wording.ts";
import { findEvidence } from "../../review/propose.ts";
import { decisionsOn, isAcceptance, type Review } from "../../review/settle.ts";
import { ifThere } from "../../review/texts.ts";
import { describeComments } from "../../review/threads.ts";
import type { Part } from "../../runners/request.ts";
import { refsOf } from "../../store/ledger/content.ts";
import { eventById } from "../../store/views/events.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";
import { baseOf, documentKind, patchBetween } from "./kind.ts";
import { isDocumentVersion, loadDocument } from "./load.ts";
import { changeOf, proposalsOn } from "./propose.ts";
import { documentChange } from "./schema.ts";

const EARLIER_PROPOSALS = 10;

/** What a person picked. A document's id is pinned to its head, and any other subject's to an event. */
export async function selectedParts(workspace: Workspace, ids: readonly string[]): Promise<Part[]> {
  const { db } = workspace;
  const pinned = ids.map((id) => {
    const { subject, event } = lookUp(db, id);
    return (event ?? loadDocument(db, subject)?.head)?.id ?? subject;
  });
  const events = findEvidence(workspace, pinned).flatMap((id) => eventById(db, id) ?? []);
  const parts = events.map(async (event): Promise<Part> => {
    const title = (await headlineOf(workspace, event)) || event.type;
    const part = { role: "context", addedBy: "person", title, source: event.id } as const;
    if (isDocumentVersion(event)) return { ...part, ref: event.payload.content.body };
    const { type, actor, occurredAt } = event;
    const words = await searchTextOf(workspace, event);
    return { ...part, text: `${type} by ${actor} at ${occurredAt}\n\n${words}` };
  });
  return Promise.all(parts);
}

/**
 * The attempt being revised, and what people said of it and of others that they turned down, whole
 * or in part.
 */
export async function feedbackParts(call: Call, documentId: string, revised?: Review) {
  const { workspace } = call;
  const all = await proposalsOn(workspace, documentId);
  const lastAccepted = all.findLast(({ status }) => isAcceptance(status));
  const parts = lastAccepted ? await amendmentsTo(workspace, lastAccepted) : [];
  const amended = parts.length > 0 ? lastAccepted : undefined;
  const turnedDown = all
    .filter((review) => review === amended || /^(rejected|needs_)/.test(review.status))
    .filter(({ id }) => id !== revised?.id)
    .slice(-EARLIER_PROPOSALS);
  for (const review of turnedDown) parts.push(...(await remarksOn(workspace, review)));
  if (!revised) return parts;
  return [...parts, await attempt(call, revised), ...(await remarksOn(workspace, revised))];
}

/** Without this, the next run would offer again the very hunks that were left out. */
async function amendmentsTo(workspace: Workspace, review: Review): Promise<Part[]> {
  const proposed = changeOf(review.latest);
  const parts: Part[] = [];
  for (const { id, payload } of decisionsOn(review, review.latest)) {
    const taken = documentChange.safeParse(payload.amended).data;
    const text = taken && (await ifThere(patchBetween(workspace, taken.document, proposed, taken)));
    if (!text) continue;
    parts.push({
      role: "attempt",
      addedBy: "system",
      title: "What the reviewer changed in the last edit before accepting it",
      source: id,
      text,
      madeFrom: refsOf([proposed, taken]),
    });
  }
  return parts;
}

async function attempt(call: Call, { latest, status }: Review): Promise<Part> {
  const change = changeOf(latest);
  return {
    role: "attempt",
    addedBy: "system",
    title: `The edit that you are revising, which ${isAcceptance(status) ? "was accepted" : "is not in the document"}`,
    source: latest.id,
    text: Buffer.from(await documentKind.diff(call, change)).toString(),
    madeFrom: refsOf([change, baseOf(call.workspace, change)]),
  };
}

/** A runner obeys feedback, so only people's words become it. */
async function remarksOn({ ledger, db }: Workspace, review: Review): Promise<Part[]> {
  const { title } = review.latest.payload;
  const about = JSON.stringify(await ledger.text(title));
  const part = { role: "feedback", addedBy: "system" } as const;
  const decisions = decisionsOn(review, review.latest).map(async ({ id, payload }) => ({
    ...part,
    title: `Decision: ${payload.value.replaceAll("_", " ")}`,
    source: id,
    text: `On the edit ${about}: ${(await ledger.text(payload.body)) ?? "no reason was given."}`,
    madeFrom: refsOf([title, payload]),
  }));
  const comments = (await describeComments(db, ledger, review.id))
    .filter(({ actor, resolved }) => isPerson(actor) && !resolved)
    .map(({ id, actor, quote, body, suggestion }) => ({
      ...part,
      title: `Comment by ${actor}`,
      source: id,
      text: [
        quote?.replace(/^/gm, "> "),
        body,
        suggestion !== null &&
          `In place of those lines they suggest:\n${suggestion || "(nothing)"}`,
      ]
        .filter(Boolean)
        .join("\n\n"),
    }));
  return [...(await Promise.all(decisions)), ...comments];
}
