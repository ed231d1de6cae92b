import type * as z from "zod";
import { describeActivation, recordActivation } from "../../agents/context/activation.ts";
import { composeRecent } from "../../agents/context/changes.ts";
import { agentActivated, contextGiven } from "../../agents/context/events.ts";
import { describeGiven, recordPackage } from "../../agents/context/packages.ts";
import { readResponse, recordResponse } from "../../agents/context/response.ts";
import { recordChange, recordRouting } from "../../agents/context/routed.ts";
import { activation, contextPackage, recentChange } from "../../agents/context/schema.ts";
import { findStored, recordOnce } from "../../agents/context/stored.ts";
import { fail } from "../../base/errors.ts";
import { sourceEvent } from "../../evidence/ingest/schema.ts";
import { ingestEvents } from "../../evidence/ingest/store.ts";
import { derivedId } from "../../kinds/records/collections.ts";
import { commitOutput } from "../../kinds/records/commit/commit.ts";
import { buildPacket, keepPacket } from "../../kinds/records/commit/packets.ts";
import { readCommit, seedCommit } from "../../kinds/records/commit/results.ts";
import { findTrigger } from "../../kinds/records/commit/triggers.ts";
import { keepJson, saveAsIs } from "../../kinds/records/save.ts";
import { memoryEntry } from "../../kinds/records/schema/memory.ts";
import { commitResult, modelOutput } from "../../kinds/records/schema/output.ts";
import { reviewPacket } from "../../kinds/records/schema/packet.ts";
import { persona } from "../../kinds/records/schema/persona.ts";
import { stateSystemPolicy } from "../../kinds/records/schema/policy.ts";
import { stateRecord } from "../../kinds/records/schema/record.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { act } from "../../store/workspace/action.ts";
import type { Action, Call, Workspace } from "../../store/workspace/workspace.ts";
import { type Manifest, seedCollection, type Trace } from "./manifest.ts";

/** A trace being replayed in a store of its own. */
type Run = ReturnType<typeof startRun>;

/** Keys and salts follow from the manifest's id, so every run records the very same events. */
function startRun(trace: Trace, workspace: Workspace) {
  const call: Call = {
    workspace,
    actor: "agent:trace",
    cwd: workspace.place.root,
    requestId: trace.manifest.id,
    signal: new AbortController().signal,
    report: () => {},
    body: [],
  };
  let writes = 0;
  const write = <Payload>(decide: Parameters<typeof act<Payload>>[1]) =>
    act(call, decide, String(writes++));
  return { ...trace, workspace, write };
}

type Step<Name extends keyof Manifest> = NonNullable<Manifest[Name]>;

/** Takes the manifest's steps in their fixed order. One that it lacks gives `null`. */
export async function takeSteps(trace: Trace, workspace: Workspace) {
  const run = startRun(trace, workspace);
  const steps = trace.manifest;
  await run.write((action) => saveAsIs(action, "policy", stateSystemPolicy));
  for (const name of seedCollection.options) {
    const seeds = steps.seed_records.filter(({ collection }) => collection === name);
    for (const { path } of seeds) await seeders[name](run, path);
  }
  const ingest = steps.source_event ? await ingestFile(run, steps.source_event.path) : null;
  if (steps.review) await review(run, steps.review);
  const commit = steps.commit ? await commitAndCheck(run, steps.commit) : null;
  if (steps.recent_change) await route(run, steps.recent_change);
  const built = steps.context_package ? await buildPackage(run, steps.context_package) : null;
  const packageText = steps.render_package ? await renderPackage(run, steps.render_package) : null;
  const activation = steps.agent_activation ? await activate(run, steps.agent_activation) : null;
  const activationText = steps.render_activation
    ? await renderActivation(run, steps.render_activation.activation_id ?? activation?.id)
    : null;
  const response = steps.capture_response
    ? await capture(run, { activation_id: activation?.id, ...steps.capture_response })
    : null;
  return { ingest, commit, package: built, packageText, activation, activationText, response };
}

async function ingestFile({ workspace, read }: Run, path: string) {
  const [result = null] = await ingestEvents(workspace, [await read(path, sourceEvent)]);
  return result;
}

async function review(run: Run, step: Step<"review">) {
  const options = {
    id: step.packet_id,
    createdAt: step.created_at,
    persona: await storePersona(run, step.persona_path),
    resolvedEvidence: step.resolved_evidence,
    unresolvedEvidenceRefs: step.unresolved_evidence_refs,
    constraints: step.governance_constraints,
  };
  const trigger = await findTrigger(run.workspace, step.source_event_id);
  await run.write((action) => buildPacket(action, trigger, options));
}

async function commitAndCheck(run: Run, step: Step<"commit">) {
  const output = await run.read(step.model_output_path, modelOutput);
  const event = await run.write((action) => commitOutput(action, output, { at: step.created_at }));
  const { commit } = await readCommit(run.workspace, event);
  const found = [
    ["expected_status", commit.status],
    ["expected_materialized_snapshot_count", commit.materialized_snapshot_refs.length],
    ["expected_pending_approval_count", commit.pending_approvals.length],
  ] as const;
  const faults = found
    .filter(([field, value]) => step[field] !== undefined && step[field] !== value)
    .map(([field, value]) => `commit.${field} is ${step[field]}, but the run gave ${value}.`);
  if (faults.length === 0) return commit;
  const reasons = [...commit.rejected_proposals, ...commit.pending_approvals].map(
    ({ reason }) => reason,
  );
  return fail(
    "TRACE_MISMATCH",
    [...faults, ...reasons].join(" "),
    "Mend the model output, or what the manifest expects.",
  );
}

function route(run: Run, step: Step<"recent_change">) {
  const input = {
    sourceEvent: step.source_event_id,
    commit: step.commit_id,
    summary: step.summary,
    routes: step.routes,
    hints: step.opportunity_class_hints,
    watermarks: step.watermark_refs,
    staleAfter: step.stale_after,
    requiresRefresh: step.requires_refresh_before_external_action,
  };
  return run.write((action) => recordRouting(action, input, step.created_at));
}

async function buildPackage(run: Run, step: Step<"context_package">) {
  const composed = await composeRecent(run.workspace, await storePersona(run, step.persona_path), {
    id: step.package_id,
    createdAt: step.created_at,
    validUntil: step.valid_until,
    goal: step.review_goal,
  });
  await run.write((action) => recordPackage(action, composed));
  return composed.package;
}

async function renderPackage({ workspace }: Run, { package_id }: Step<"render_package">) {
  const event = findStored(workspace.db, contextGiven, package_id);
  return (await describeGiven(workspace, event)).text;
}

async function activate(run: Run, { activation_id, ...terms }: Step<"agent_activation">) {
  const id = activation_id ?? idAfter("activation", terms);
  const event = await run.write((action) => recordActivation(action, { ...terms, id }));
  return (await describeActivation(run.workspace, event.id)).activation;
}

async function renderActivation({ workspace }: Run, id: string | undefined) {
  if (id !== undefined) return (await describeActivation(workspace, id)).text;
  return fail(
    "INVALID_INPUT",
    "render_activation has no activation to render.",
    "Give it an activation_id, or add an agent_activation step.",
  );
}

async function capture(run: Run, { response_id, ...terms }: Step<"capture_response">) {
  const id = response_id ?? idAfter("response", terms);
  const event = await run.write((action) => recordResponse(action, { ...terms, id }));
  return readResponse(run.workspace.ledger, event);
}

async function storePersona(run: Run, path: string) {
  const value = await run.read(path, persona);
  await run.write((action) => saveAsIs(action, "persona", value));
  return value;
}

function idAfter(prefix: string, terms: { package_id: string; consumer_ref: string }): string {
  return `${derivedId(terms.package_id, "context", prefix)}.${terms.consumer_ref}`;
}

function seeder<Value>(
  schema: z.ZodType<Value>,
  store: (action: Action, value: Value) => Promise<LedgerEvent> | LedgerEvent,
) {
  return async (run: Run, path: string) => {
    const value = await run.read(path, schema);
    return run.write(async (action) => store(action, value));
  };
}

const seeders = {
  state: seeder(stateRecord, (action, value) => saveAsIs(action, "record", value)),
  memory: seeder(memoryEntry, (action, value) => saveAsIs(action, "memory", value)),
  "source-event": ingestFile,
  "review-packet": seeder(reviewPacket, keepPacket),
  commit: seeder(commitResult, seedCommit),
  recent: seeder(recentChange, recordChange),
  package: seeder(contextPackage, (action, value) =>
    recordPackage(action, { package: value, madeFrom: [] }),
  ),
  "agent-activation": seeder(activation, (action, value) =>
    recordOnce(action, agentActivated, value.id, { record: keepJson(action, value), madeFrom: [] }),
  ),
};
