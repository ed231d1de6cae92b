import * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { eventSummary } from "../../evidence/stream/log.ts";
import { summarizeEvents } from "../../evidence/stream/summaries.ts";
import { lineRange } from "../../review/events.ts";
import { findChange } from "../../review/load.ts";
import { describeProposed } from "../../review/propose.ts";
import { asAuthorOf, requireRefreshable, settledDescription } from "../../review/revise.ts";
import { proposed, status } from "../../review/schema.ts";
import { isFinished, statusOf } from "../../review/settle.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { eventById } from "../../store/views/events.ts";
import { act } from "../../store/workspace/action.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { type Request, type StateChange, stateChange } from "./change.ts";
import { collection, STATE, subjectOf } from "./collections.ts";
import { packetBuilt } from "./commit/events.ts";
import {
  changedFields,
  fieldChange,
  fieldLines,
  movedIn,
  type Sides,
  sidesOf,
  valueOn,
} from "./compare.ts";
import { choices, collision, Merge } from "./merge.ts";
import { proposeChange } from "./propose.ts";
import { readCurrent } from "./read.ts";
import type { Fields } from "./schema/fields.ts";
import type { MemoryEntry } from "./schema/memory.ts";
import { type ReviewPacket, resolvedEvidence } from "./schema/packet.ts";
import { type JournalEntry, journalEntry } from "./schema/record.ts";

const proposalInput = z.object({
  proposal: idInput.describe("A proposal, for its latest revision, or one revision"),
});

const placedChange = fieldChange.extend({
  lines: z
    .object({ before: lineRange.optional(), after: lineRange.optional() })
    .describe("Where the field is in the diff, to comment on it"),
});

const edit = z.object({
  id: z.string(),
  collection,
  isNew: z.boolean(),
  stale: z.boolean().describe("It changed after this was proposed, so accepting would be refused"),
  unavailable: z.boolean().describe("The proposed value is erased or lost"),
  changes: z.array(placedChange),
  journal: z.array(journalEntry),
});

export const changes = defineOperation({
  name: "state.changes",
  summary: "Read a state proposal field by field, beside its evidence",
  access: "read",
  input: proposalInput,
  output: z.object({
    proposalId: z.string(),
    revisionId: z.string(),
    title: z.string(),
    status,
    edits: z.array(edit),
    collisions: z.array(collision).describe("What `state.refresh` needs a choice for"),
    evidence: z.array(eventSummary),
    resolvedEvidence: z.array(resolvedEvidence).describe("What its packet said of each ref"),
  }),
  async run({ workspace }, { proposal }) {
    const { ledger, db } = workspace;
    const { review, revision, change } = await findChange(workspace, proposal, STATE, stateChange);
    const status = statusOf(review, revision);
    const moved = isFinished(status) ? [] : movedIn(db, change);
    const edits = (await sidesOf(workspace, change)).map(
      async ({ id, collection, subject, parents, before, after, content }) => ({
        id,
        collection,
        isNew: parents.length === 0,
        stale: moved.includes(subject),
        unavailable: !after,
        changes: after ? placedChanges({ collection, before, after }) : [],
        journal: (await ledger.findJson<JournalEntry[]>(content.journal)) ?? [],
      }),
    );
    const merge = new Merge();
    if (moved.length > 0 && (await ledger.findJson(change.requests)))
      await requestsOnCurrent(workspace, change, merge);
    return {
      proposalId: review.id,
      revisionId: revision.id,
      title: await ledger.text(revision.payload.title),
      status,
      edits: await Promise.all(edits),
      collisions: merge.collisions,
      evidence: await summarizeEvents(workspace, revision.payload.evidence),
      resolvedEvidence: await resolvedIn(workspace, revision.payload.evidence),
    };
  },
});

function placedChanges(sides: Sides) {
  const [before, after] = [fieldLines(sides.before), fieldLines(sides.after)];
  return changedFields(sides).map((change) => ({
    ...change,
    lines: { before: before.get(change.field), after: after.get(change.field) },
  }));
}

/** What the change asks for, merged with whatever became of its subjects since. */
async function requestsOnCurrent(workspace: Workspace, change: StateChange, merge: Merge) {
  const { edits } = change;

  async function merged(name: "record" | "memory", id: string, wanted: Fields): Promise<Fields> {
    const current = (await readCurrent(workspace, name, id))?.value;
    if (!current) return wanted;
    const edit = edits.find(({ subject }) => subject === subjectOf(name, id));
    const base = await valueOn(workspace, edit?.parents ?? []);
    // A patch says nothing of the fields that it leaves out.
    const isMeant = ([field]: [string, unknown]) =>
      name === "memory" || Object.hasOwn(wanted, field);
    const within = (value: Fields = {}) =>
      Object.fromEntries(Object.entries(value).filter(isMeant));
    return merge.of(
      within(base),
      { name: "proposed", value: wanted },
      { name: "current", value: within(current) },
      edits.length > 1 ? `${id}:` : "",
    );
  }

  const requests = await workspace.ledger.json<Request[]>(change.requests);
  for (const request of requests) {
    if ("entry" in request) {
      const { state_object_id, state_patch } = request.entry;
      request.entry.state_patch = await merged("record", state_object_id, state_patch);
    } else if ("memory" in request) {
      // The draft checks it against its schema.
      request.memory = (await merged("memory", request.memory.id, request.memory)) as MemoryEntry;
    }
  }
  return requests;
}

async function resolvedIn({ db, ledger }: Workspace, evidence: readonly string[]) {
  const built = evidence
    .map((id): LedgerEvent | undefined => eventById(db, id))
    .find((event) => isOfType(event, packetBuilt));
  const packet = await ledger.findJson<ReviewPacket>(built?.payload.packet);
  return packet?.evidence_packet.resolved_evidence ?? [];
}

export const refresh = defineOperation({
  name: "state.refresh",
  summary: "Merge an overtaken proposal with the current versions, as a new revision",
  access: "write",
  input: proposalInput.extend(choices.shape),
  output: proposed,
  async run(call, { proposal, ...chosen }) {
    const { workspace } = call;
    const outcome = await act(call, async (action) => {
      const { review, revision, change } = await findChange(
        workspace,
        proposal,
        STATE,
        stateChange,
      );
      requireRefreshable(action, review, revision);
      action.guard(...change.edits.map(({ subject }) => subject));
      const merge = new Merge(chosen);
      const requests = await requestsOnCurrent(workspace, change, merge);
      merge.requireSettled(`state refresh ${shortId(review.id)}`);
      return proposeChange(asAuthorOf(action, revision), requests, {
        revises: review.id,
        description:
          merge.collisions.length > 0 ? await settledDescription(action, revision) : undefined,
        evidence: revision.payload.evidence,
        origin: (await workspace.ledger.text(revision.payload.origin)) ?? undefined,
      });
    });
    return describeProposed(workspace, outcome);
  },
});
