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
export interface Run extends Trace {
  workspace: Workspace;
  call: Call;
  write<Payload>(
    decide: (action: Action) => LedgerEvent<Payload> | Promise<LedgerEvent<Payload>>,
  ): Promise<LedgerEvent<Payload>>;
}

/** Keys and salts follow from the manifest's id, so every run records the very same events. */
export function startRun(trace: Trace, workspace: Workspace): Run {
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
  return { ...trace, workspace, call, write: (decide) => act(call, decide, String(writes++)) };
}

type Step<Name extends keyof Manifest> = NonNullable<Manifest[Name]>;

/** Takes the manifest's steps in their fixed order. One that it lacks gives `null`. */
export async function takeSteps(run: Run) {
  const step = async <Name extends keyof Manifest, Result>(
    name: Name,
    take: (run: Run, given: Step<Name>) => Promise<Result>,
  ) => {
    const given = run.manifest[name];
    return given ? take(run, given) : null;
  };
  await run.write((action) => saveAsIs(action, "policy", stateSystemPolicy));
  await storeSeeds(run);
  const ingest = await step("source_event", ingestSource);
  await step("review", review);
  const commit = await step("commit", commitAndCheck);
  await step("recent_change", route);
  const built = await step("context_package", buildPackage);
  const packageText = await step("render_package", renderPackage);
  const activation = await step("agent_activation", activate);
  const activationText = await step("render_activation", (_, { activation_id = activation?.id }) =>
    renderActivation(run, activation_id),
  );
  const response = await step("capture_response", (_, given) =>
    capture(run, { ...given, activation_id: given.activation_id ?? activation?.id }),
  );
  return { ingest, commit, package: built, packageText, activation, activationText, response };
}

async function ingestSource({ workspace, read }: Run, { path }: Step<"source_event">) {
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

type Seeder = (run: Run, path: string) => Promise<unknown>;

function seeder<Value>(
  schema: z.ZodType<Value>,
  store: (action: Action, value: Value) => Promise<LedgerEvent> | LedgerEvent,
): Seeder {
  return async (run, path) => {
    const value = await run.read(path, schema);
    return run.write(async (action) => store(action, value));
  };
}

const seeders: Record<z.output<typeof seedCollection>, Seeder> = {
  state: seeder(stateRecord, (action, value) => saveAsIs(action, "record", value)),
  memory: seeder(memoryEntry, (action, value) => saveAsIs(action, "memory", value)),
  "source-event": async ({ workspace, read }, path) =>
    ingestEvents(workspace, [await read(path, sourceEvent)]),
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

async function storeSeeds(run: Run): Promise<void> {
  for (const name of seedCollection.options) {
    for (const { collection, path } of run.manifest.seed_records) {
      if (collection === name) await seeders[name](run, path);
    }
  }
}
