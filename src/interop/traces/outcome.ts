import * as z from "zod";
import { isIn } from "../../agents/context/budget.ts";
import { deliveriesTo } from "../../agents/context/changes.ts";
import { routedChanges } from "../../agents/context/recent.ts";
import { activation, capturedResponse, contextPackage } from "../../agents/context/schema.ts";
import { ingestResult } from "../../evidence/ingest/schema.ts";
import { readAll } from "../../kinds/records/read.ts";
import { memoryEntry } from "../../kinds/records/schema/memory.ts";
import { commitResult } from "../../kinds/records/schema/output.ts";
import { stateRecord } from "../../kinds/records/schema/record.ts";
import { eventSet } from "../../store/views/events.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import type { Run } from "./run.ts";
import { takeSteps } from "./steps.ts";

export const traceOutcome = z.object({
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

export async function outcomeOf(run: Run): Promise<TraceOutcome> {
  const { workspace, manifest } = run;
  const steps = await takeSteps(run);
  return {
    traceId: manifest.id,
    title: manifest.title,
    commitStatus: steps.commit?.status ?? null,
    ...steps,
    state: await everything(workspace, "record"),
    memory: await everything(workspace, "memory"),
    deliveries: await deliveries(workspace, new Date(manifest.created_at)),
    ...eventSet(workspace.db),
  };
}

async function everything<Name extends "record" | "memory">(workspace: Workspace, name: Name) {
  return (await readAll(workspace, name)).map(({ value }) => value);
}

async function deliveries(workspace: Workspace, at: Date) {
  const changes = await routedChanges(workspace, Number.MAX_SAFE_INTEGER);
  const routes = changes.flatMap(({ change }) => change.candidate_persona_routes ?? []);
  const entries = [...new Set(routes.map(({ persona_ref }) => persona_ref))].map(
    async (persona) => {
      const offers = await deliveriesTo(workspace, persona, at);
      return [persona, offers.filter(isIn("changes")).map(({ entry }) => entry)] as const;
    },
  );
  return Object.fromEntries(await Promise.all(entries));
}
