import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { eventSummary } from "../../evidence/stream/log.ts";
import { summarizeEvents } from "../../evidence/stream/summaries.ts";
import { lineRange } from "../../review/events.ts";
import { findTarget } from "../../review/load.ts";
import { status } from "../../review/schema.ts";
import { isFinished, statusOf } from "../../review/settle.ts";
import { versionsView } from "../../review/versions.ts";
import { factById } from "../../store/views/events.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { stateChange } from "./change.ts";
import { collection, readJson, STATE } from "./collections.ts";
import { packetBuilt } from "./commit/events.ts";
import { changedFields, fieldChange, movedIn, type Sides, sidesOf } from "./compare.ts";
import { type ReviewPacket, resolvedEvidence } from "./schema/packet.ts";
import { type JournalEntry, journalEntry } from "./schema/record.ts";
import { fieldLines } from "./unified.ts";

export const proposalInput = z.object({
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
    evidence: z.array(eventSummary),
    resolvedEvidence: z.array(resolvedEvidence).describe("What its packet said of each ref"),
  }),
  async run({ workspace }, { proposal }) {
    const { ledger, views } = workspace;
    const { review, revision, change } = await findStateProposal(workspace, proposal);
    const status = statusOf(review, revision);
    const moved = isFinished(status) ? [] : movedIn(await views.current(versionsView), change);
    const edits = (await sidesOf(workspace, change)).map(
      async ({ id, collection, subject, parents, before, after, content }) => ({
        id,
        collection,
        isNew: parents.length === 0,
        stale: moved.includes(subject),
        unavailable: !after,
        changes: after ? placedChanges({ collection, before, after }) : [],
        journal: (await readJson<JournalEntry[]>(ledger, content.journal)) ?? [],
      }),
    );
    return {
      proposalId: review.id,
      revisionId: revision.id,
      title: await ledger.text(revision.payload.title),
      status,
      edits: await Promise.all(edits),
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

export async function findStateProposal(workspace: Workspace, id: string) {
  const target = await findTarget(workspace, id);
  const { kind, change } = target.revision.payload;
  if (kind === STATE) return { ...target, change: stateChange.parse(change) };
  return fail(
    "INVALID_INPUT",
    `${shortId(target.review.id)} is a ${kind} proposal.`,
    "`countersign inbox --kind state` lists those of state.",
  );
}

async function resolvedIn({ views, ledger }: Workspace, evidence: readonly string[]) {
  const db = await views.current();
  const built = evidence.map((id) => factById(db, id)).find((fact) => isOfType(fact, packetBuilt));
  const packet = isOfType(built, packetBuilt)
    ? await readJson<ReviewPacket>(ledger, built.payload.packet)
    : undefined;
  return packet?.evidence_packet.resolved_evidence ?? [];
}
