import * as z from "zod";
import { unlessUnavailable } from "../../base/errors.ts";
import { eventSummary } from "../../evidence/stream/log.ts";
import { summarizeEvents } from "../../evidence/stream/summaries.ts";
import { type Decision, decisionMade, decisionValue, type Revision } from "../../review/events.ts";
import { loadReview } from "../../review/load.ts";
import type { Review } from "../../review/settle.ts";
import { describeComments } from "../../review/threads.ts";
import { headIdsOf, versionsAppendedBy } from "../../review/versions.ts";
import { runnerUsed, runStarted } from "../../runners/events.ts";
import { readSnapshot, runRequest } from "../../runners/request.ts";
import { findRun, runSummary, summarise } from "../../runners/runs.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { eventById, selectEvents } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { isOfType, kindNamed } from "../../store/workspace/feature.ts";
import { authored, authorship, idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { baseOf } from "./kind.ts";
import { shownText, sourcesOf, versionsOf } from "./load.ts";
import { findDocumentProposal } from "./propose.ts";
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

/** What the export and a lineage both say of a decision. */
const verdict = authored.extend({
  value: decisionValue,
  replaced: z.boolean(),
  amended: z.boolean().describe("The person accepted something other than what was proposed"),
  hunks: z.array(z.int()).nullable(),
});

const judgment = verdict.extend({
  kind: z.string(),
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
    const clauses = "WHERE type = ? AND counts ORDER BY position";
    const judgments: z.output<typeof judgment>[] = [];
    for (const decision of selectEvents<Decision["payload"]>(db, clauses, decisionMade.type)) {
      const review = loadReview(db, decision.subject);
      const revision = review?.revisions.find(({ id }) => id === decision.payload.revision);
      if (!review || !revision || (input.kind && input.kind !== revision.payload.kind)) continue;
      const { kind, evidence } = revision.payload;
      const change = documentChange.safeParse(revision.payload.change).data;
      const run = runBehind(db, revision);
      judgments.push({
        ...verdictOf(review, decision),
        kind,
        proposalId: review.id,
        revisionId: revision.id,
        proposedBy: revision.actor,
        documentId: change?.document ?? null,
        baseVersionId: change?.base ?? null,
        versionIds: versionsAppendedBy(db, decision).map(({ id }) => id),
        evidence,
        runId: run?.subject ?? null,
        snapshotId: run?.id ?? null,
        runner: run?.payload.runner ?? null,
        bodies: input.bodies ? await bodiesOf(call, revision, decision) : undefined,
      });
    }
    return input.bodies
      ? { includes: [FACTS, BODIES], leavesOut: [], judgments }
      : { includes: [FACTS], leavesOut: [BODIES], judgments };
  },
});

function verdictOf({ inForce }: Review, { payload, ...decision }: Decision) {
  return {
    ...authorship(decision),
    value: payload.value,
    replaced: !inForce.some(({ id }) => id === decision.id),
    amended: payload.amended !== undefined,
    hunks: documentChange.safeParse(payload.amended).data?.hunks ?? null,
  };
}

async function bodiesOf(call: Call, revision: Revision, decision: Decision) {
  const { workspace } = call;
  const { db, ledger } = workspace;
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
  return payload.evidence
    .map((id): LedgerEvent | undefined => eventById(db, id))
    .filter((event) => isOfType(event, runStarted))
    .find((event) => actor === `agent:runner/${event.payload.runner.name}`);
}

const numbered = z.object({ id: z.string(), number: z.int() });
const appended = numbered.extend({ reverts: z.boolean() });

export const lineage = defineOperation({
  name: "doc.lineage",
  summary: "Trace a document's revision from its evidence to the version that it became",
  access: "read",
  input: z.object({ revision: idInput.describe("A revision, or a proposal for its latest") }),
  output: z.object({
    documentId: z.string(),
    sources: z.array(eventSummary).describe("The events that the document started from"),
    base: numbered.extend({ title: z.string(), stale: z.boolean() }),
    context: z.array(eventSummary).describe("What was selected for the run, or cited"),
    run: runSummary.nullable(),
    revision: authored.extend({ proposalId: z.string(), number: z.int(), title: z.string() }),
    decisions: z.array(verdict.extend({ versions: z.array(appended) })),
  }),
  async run({ workspace }, input) {
    const { db, ledger } = workspace;
    const { review, revision, change } = await findDocumentProposal(workspace, input.revision);
    const versions = versionsOf(db, change.document);
    const numberOf = (id: string) => versions.findIndex((version) => version.id === id) + 1;
    const started = change.run ? findRun(workspace, change.run) : undefined;
    const cited = revision.payload.evidence.filter((id) => id !== started?.id);
    const decisions = review.decisions
      .filter(({ payload }) => payload.revision === revision.id)
      .map((decision) => ({
        ...verdictOf(review, decision),
        versions: versionsAppendedBy(db, decision).map(({ id, payload }) => ({
          id,
          number: numberOf(id),
          reverts: payload.judgment?.reverts !== undefined,
        })),
      }));
    const baseTitle = versions.find(({ id }) => id === change.base)?.payload.content.title;
    return {
      documentId: change.document,
      sources: await summarizeEvents(workspace, sourcesOf(versions)),
      base: {
        id: change.base,
        number: numberOf(change.base),
        title: await ledger.text(baseTitle ?? change.title),
        stale: !headIdsOf(db, change.document).includes(change.base),
      },
      context: await summarizeEvents(workspace, cited),
      run: started ? await summarise(workspace, started) : null,
      revision: {
        ...authorship(revision),
        proposalId: review.id,
        number: review.revisions.indexOf(revision) + 1,
        title: await ledger.text(revision.payload.title),
      },
      decisions,
    };
  },
});
