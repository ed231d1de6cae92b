import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { isIn } from "../../agents/context/budget.ts";
import { deliveriesTo } from "../../agents/context/changes.ts";
import { routedChanges } from "../../agents/context/recent.ts";
import { activation, capturedResponse, contextPackage } from "../../agents/context/schema.ts";
import { fail } from "../../base/errors.ts";
import { releaseClosedDatabases } from "../../base/sqlite/release.ts";
import { ingestResult } from "../../evidence/ingest/schema.ts";
import { readAll } from "../../kinds/records/read.ts";
import { memoryEntry } from "../../kinds/records/schema/memory.ts";
import { commitResult } from "../../kinds/records/schema/output.ts";
import { stateRecord } from "../../kinds/records/schema/record.ts";
import { coreViews } from "../../review/proposals-view.ts";
import { eventSet } from "../../store/views/events.ts";
import { openWorkspace } from "../../store/workspace/open.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { findPlace } from "../../store/workspace/place.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { trustAt } from "../../trust/source.ts";
import { openTrace, type Trace } from "./manifest.ts";
import { takeSteps } from "./steps.ts";

const traceOutcome = z.object({
  traceId: z.string(),
  title: z.string(),
  commitStatus: commitResult.shape.status.nullable(),
  ingest: ingestResult.nullable(),
  commit: commitResult.nullable(),
  package: contextPackage.nullable(),
  packageText: z.string().nullable(),
  activation: activation.nullable(),
  activationText: z.string().nullable(),
  response: capturedResponse.nullable(),
  state: z.array(stateRecord).describe("Every record after the run"),
  memory: z.array(memoryEntry),
  deliveries: z
    .record(z.string(), contextPackage.shape.recent_change_context.shape.entries)
    .describe("The changes that each persona with a route is told of"),
  eventCount: z.int(),
  eventSetHash: z.string().describe("The same for every run of the same files"),
});
export type TraceOutcome = z.output<typeof traceOutcome>;

async function outcomeOf(opened: Trace, workspace: Workspace): Promise<TraceOutcome> {
  const { manifest } = opened;
  const steps = await takeSteps(opened, workspace);
  return {
    traceId: manifest.id,
    title: manifest.title,
    commitStatus: steps.commit?.status ?? null,
    ...steps,
    state: (await readAll(workspace, "record")).map(({ value }) => value),
    memory: (await readAll(workspace, "memory")).map(({ value }) => value),
    deliveries: await deliveries(workspace, new Date(manifest.created_at)),
    ...eventSet(workspace.db),
  };
}

async function deliveries(workspace: Workspace, at: Date) {
  const changes = await routedChanges(workspace, Number.MAX_SAFE_INTEGER);
  const routes = changes.flatMap(({ change }) => change.candidate_persona_routes ?? []);
  const told = new Map<string, TraceOutcome["deliveries"][string]>();
  for (const persona of new Set(routes.map(({ persona_ref }) => persona_ref))) {
    const offers = await deliveriesTo(workspace, persona, at);
    const entries = offers.filter(isIn("changes")).map(({ entry }) => entry);
    told.set(persona, entries);
  }
  return Object.fromEntries(told);
}

const traceInput = z.object({
  manifest: z.string().min(1),
  root: z.string().optional().describe("The folder that the manifest's paths start from"),
  store: z.string().min(1).optional().describe("An empty store to run in, and keep"),
});

export const trace = defineOperation({
  name: "trace.run",
  summary: "Replay a State System trace manifest in a store of its own",
  access: "read",
  local: true,
  input: traceInput,
  output: traceOutcome,
  run: ({ cwd, workspace }, input) => runTrace(cwd, input, workspace.catalogue),
});

/** It needs none of the caller's store, so a door can call it without opening one. */
export async function runTrace(
  cwd: string,
  { manifest, root, store }: z.output<typeof traceInput>,
  catalogue: Workspace["catalogue"],
) {
  const opened = await openTrace(cwd, manifest, root);
  const runIn = async (folder: string) => {
    const place = { store: folder, root: cwd };
    const workspace = await openWorkspace(place, { catalogue, coreViews, ...trustAt(place) });
    try {
      if ((await workspace.ledger.log.head()) > 0) refuseStore(`${folder} already holds events.`);
      return await outcomeOf(opened, workspace);
    } finally {
      await workspace.close();
    }
  };
  const kept = store && (await keptStore(cwd, store));
  const scratch = await mkdtemp(join(tmpdir(), "countersign-trace-"));
  try {
    // A trace that fails does so here, and leaves the named store empty for the next try.
    const outcome = await runIn(scratch);
    return kept ? await runIn(kept) : outcome;
  } finally {
    await releaseClosedDatabases();
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function keptStore(cwd: string, given: string): Promise<string> {
  const [named, own] = await Promise.all([findPlace(cwd, given), findPlace(cwd, "")]);
  if (named.store === own.store) refuseStore(`${own.store} is this project's own ledger.`);
  return named.store;
}

function refuseStore(reason: string): never {
  return fail(
    "INVALID_INPUT",
    `A trace runs only in an empty store of its own, and ${reason}`,
    "Give --store a new folder, or leave it out.",
  );
}
