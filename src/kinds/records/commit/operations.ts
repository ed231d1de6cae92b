import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { act } from "../../../store/workspace/action.ts";
import { idInput, pageSize } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { requireCurrent } from "../read.ts";
import { name, setOf } from "../schema/fields.ts";
import { modelOutput } from "../schema/output.ts";
import { outputKind, reviewPacket } from "../schema/packet.ts";
import { commitIdOf, commitOutput } from "./commit.ts";
import { buildPacket, findPacket, readPacket } from "./packets.ts";
import { type Queued, queuedAfter } from "./queue.ts";
import { committed, findCommit, readCommit } from "./results.ts";
import { findTrigger, triggerOfEvent } from "./triggers.ts";

export const packet = defineOperation({
  name: "packet",
  summary: "Build the review packet for a trigger, or read a stored packet again",
  access: "write",
  input: z.object({
    trigger: idInput.describe("A trigger, its source event, or a stored packet"),
    id: name.optional().describe("A name for the packet"),
    persona: idInput.optional().describe("Review as this persona"),
    records: z.array(idInput).default([]).describe("To show besides the trigger's candidates"),
    allowedOutputs: setOf(outputKind).min(1).optional().describe("Allow only these outputs"),
  }),
  output: reviewPacket,
  async run(call, { trigger, ...options }) {
    const { workspace } = call;
    const stored = await findPacket(workspace, trigger);
    if (stored) return stored.packet;
    const persona = options.persona
      ? (await requireCurrent(workspace, "persona", options.persona)).value
      : undefined;
    const records = await Promise.all(
      options.records.map(async (id) => (await requireCurrent(workspace, "record", id)).id),
    );
    const found = await findTrigger(workspace, trigger);
    const event = await act(call, (action) =>
      buildPacket(action, found, { ...options, persona, records }),
    );
    return (await readPacket(workspace, event)).packet;
  },
});

export const commit = defineOperation({
  name: "state.commit",
  summary: "Check a model's output against its packet, and propose what it asks for",
  access: "write",
  input: z.object({ output: modelOutput }),
  output: committed,
  async run(call, { output }) {
    await act(call, (action) => commitOutput(action, output));
    return commitNamed(call.workspace, commitIdOf(output));
  },
});

export const showCommit = defineOperation({
  name: "state.result",
  summary: "Read how a commit stands now",
  access: "read",
  input: z.object({ id: idInput }),
  output: committed,
  run: ({ workspace }, { id }) => commitNamed(workspace, id),
});

export const openTrigger = z.object({
  id: z.string(),
  eventId: z.string(),
  source: z.string(),
  summary: z.string(),
  records: z.array(z.string()),
  held: z.boolean().describe("A rollup whose cause still waits for a decision"),
});

export const triggers = defineOperation({
  name: "state.triggers",
  summary: "List the triggers that wait for review, open rollups included",
  access: "read",
  input: z.object({
    limit: pageSize(50).describe("How many to list"),
    after: z.int().default(0).describe("`next` from an earlier page"),
  }),
  output: z.object({ triggers: z.array(openTrigger), next: z.int().nullable() }),
  async run({ workspace }, { limit, after }) {
    const page = await queuedAfter(workspace, after, limit);
    const last = page.at(-1)?.position ?? after;
    const hasMore = (await queuedAfter(workspace, last, 1)).length > 0;
    return { triggers: await describeQueued(workspace, page), next: hasMore ? last : null };
  },
});

export async function describeQueued(workspace: Workspace, queued: Queued[]) {
  const described = queued.map(async ({ eventId, held }) => {
    const found = await triggerOfEvent(workspace, eventId);
    if (!found) return [];
    const { id, summary, candidate_state_refs: records } = found.trigger;
    return { id, eventId, source: found.source, summary, records, held };
  });
  return (await Promise.all(described)).flat();
}

async function commitNamed(workspace: Workspace, id: string) {
  const event =
    findCommit(workspace, id) ??
    fail(
      "NOT_FOUND",
      `There is no commit "${id}".`,
      "`countersign log --type output.committed` lists them.",
    );
  return readCommit(workspace, event);
}
