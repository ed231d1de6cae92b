import * as z from "zod";
import { unlessUnavailable } from "../../base/errors.ts";
import { type Decision, decisionMade, decisionValue, type Revision } from "../../review/events.ts";
import { loadReview } from "../../review/load.ts";
import { describeComments } from "../../review/threads.ts";
import { versionsFrom } from "../../review/versions.ts";
import { runnerUsed, runStarted } from "../../runners/events.ts";
import { readSnapshot, runRequest } from "../../runners/request.ts";
import { eventById, selectEvents } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { isOfType, kindNamed } from "../../store/workspace/feature.ts";
import { authored, authorship } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { baseOf } from "./kind.ts";
import { shownText } from "./load.ts";
import { documentChange } from "./schema.ts";

const FACTS = "each decision's value, actor and time, and the ids and runner that it links to";
const BODIES = "titles, reasons, comments, patches, document texts and all that runs were given";

const text = z.object({ title: z.string(), body: z.string() }).nullable();

const bodies = z.object({
  title: z.string(),
  reason: z.string().nullable(),
  comments: z.array(
    z.object({ actor: z.string(), quote: z.string().nullable(), body: z.string() }),
  ),
  patch: z.string().nullable(),
  base: text,
  proposed: text,
  amended: text,
  snapshot: runRequest.nullable(),
});

const judgment = authored.extend({
  value: decisionValue,
  kind: z.string(),
  replaced: z.boolean(),
  amended: z.boolean().describe("The person accepted something other than what was proposed"),
  hunks: z.array(z.int()).nullable(),
  proposalId: z.string(),
  revisionId: z.string(),
  proposedBy: z.string(),
  documentId: z.string().nullable(),
  baseVersionId: z.string().nullable(),
  versionIds: z.array(z.string()),
  evidence: z.array(z.string()),
  runId: z.string().nullable(),
  snapshotId: z.string().nullable(),
  runner: runnerUsed.nullable(),
  bodies: bodies.optional(),
});

export const exportJudgments = defineOperation({
  name: "judgments.export",
  summary: "Export every decision, with its lineage, as a data set",
  access: "read",
  local: true,
  input: z.object({
    bodies: z.boolean().default(false).describe(`Also ${BODIES}`),
    kind: z.string().optional().describe("Only code, document or state"),
  }),
  output: z.object({
    includes: z.array(z.string()),
    leavesOut: z.array(z.string()),
    judgments: z.array(judgment),
  }),
  async run(call, input) {
    const { db } = call.workspace;
    const clauses = "WHERE type = ? ORDER BY position";
    const judgments: z.output<typeof judgment>[] = [];
    for (const decision of selectEvents<Decision["payload"]>(db, clauses, decisionMade.type)) {
      const review = loadReview(db, decision.subject);
      const revision = review?.revisions.find(({ id }) => id === decision.payload.revision);
      if (!review || !revision || (input.kind && input.kind !== revision.payload.kind)) continue;
      judgments.push({
        ...linksOf(db, revision, decision),
        replaced: !review.inForce.some(({ id }) => id === decision.id),
        bodies: input.bodies ? await bodiesOf(call, db, revision, decision) : undefined,
      });
    }
    return input.bodies
      ? { includes: [FACTS, BODIES], leavesOut: [], judgments }
      : { includes: [FACTS], leavesOut: [BODIES], judgments };
  },
});

function linksOf(db: Database, revision: Revision, decision: Decision) {
  const change = documentChange.safeParse(revision.payload.change).data;
  const run = runBehind(db, revision);
  return {
    ...authorship(decision),
    value: decision.payload.value,
    kind: revision.payload.kind,
    amended: decision.payload.amended !== undefined,
    hunks: documentChange.safeParse(decision.payload.amended).data?.hunks ?? null,
    proposalId: revision.subject,
    revisionId: revision.id,
    proposedBy: revision.actor,
    documentId: change?.document ?? null,
    baseVersionId: change?.base ?? null,
    versionIds: versionsFrom(db, revision.subject)
      .filter(({ payload }) => payload.judgment?.decision === decision.id)
      .map(({ id }) => id),
    evidence: revision.payload.evidence,
    runId: run?.subject ?? null,
    snapshotId: run?.id ?? null,
    runner: run?.payload.runner ?? null,
  };
}

async function bodiesOf(call: Call, db: Database, revision: Revision, decision: Decision) {
  const { workspace } = call;
  const { ledger } = workspace;
  const change = documentChange.safeParse(revision.payload.change).data;
  const amended = documentChange.safeParse(decision.payload.amended).data;
  const run = runBehind(db, revision)?.payload;
  const kind = await kindNamed(workspace, revision.payload.kind);
  const patch = await unlessUnavailable(kind.diff(call, revision.payload.change));
  return {
    title: await ledger.text(revision.payload.title),
    reason: await ledger.text(decision.payload.body),
    comments: (await describeComments(db, ledger, revision.subject))
      .filter(({ revisionId }) => revisionId === revision.id)
      .map(({ actor, quote, body }) => ({ actor, quote, body })),
    patch: patch ? Buffer.from(patch).toString() : null,
    base: change ? await shownText(ledger, baseOf(workspace, change)) : null,
    proposed: change ? await shownText(ledger, change) : null,
    amended: amended ? await shownText(ledger, amended) : null,
    snapshot: run ? await readSnapshot(workspace, run.task, run.snapshot) : null,
  };
}

/** A runner cites its own snapshot; anyone else who cites one was not that run. */
function runBehind(db: Database, { actor, payload }: Revision) {
  for (const id of payload.evidence) {
    const event = eventById(db, id);
    if (isOfType(event, runStarted) && actor === `agent:runner/${event.payload.runner.name}`)
      return event;
  }
  return undefined;
}
