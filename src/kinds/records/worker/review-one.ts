import * as z from "zod";
import { explain } from "../../../base/errors.ts";
import { changedSince } from "../../../evidence/ingest/read.ts";
import { type Declaration, isRemote } from "../../../runners/declaration.ts";
import { awaitRun, madeBy, startRun } from "../../../runners/start.ts";
import { eventById } from "../../../store/views/events.ts";
import { act } from "../../../store/workspace/action.ts";
import type { Call, Workspace } from "../../../store/workspace/workspace.ts";
import type { CommitEvent } from "../commit/events.ts";
import { buildPacket, readPacket } from "../commit/packets.ts";
import { readCommit } from "../commit/results.ts";
import type { StoredTrigger } from "../commit/triggers.ts";
import { readAll } from "../read.ts";
import { commitResult } from "../schema/output.ts";
import type { Persona } from "../schema/persona.ts";
import { isGovernance } from "../schema/policy.ts";
import { reviewTask } from "./task.ts";

/** A record that changes during a run costs one more run, with a fresh packet. */
const MOST_RUNS = 2;

export const reviewed = z.object({
  triggerId: z.string(),
  status: z.enum([...commitResult.shape.status.options, "failed"]),
  commitId: z.string().nullable(),
  proposalId: z.string().nullable(),
  reasons: z.array(z.string()).describe("Why it was rejected, or failed"),
});
export type Reviewed = z.output<typeof reviewed>;

export interface Reviewer {
  call: Call;
  runner: Declaration;
  persona?: Persona;
}

/** A remote runner gets nothing from a source unless a person's policy names both. */
export async function maySend(
  workspace: Workspace,
  runner: Declaration,
  source: string,
): Promise<boolean> {
  if (!isRemote(runner)) return true;
  return (await readAll(workspace, "policy")).some(
    ({ value, heads }) =>
      heads.length === 1 &&
      !isGovernance(value) &&
      value.send.some((rule) => rule.runner === runner.name && rule.sources.includes(source)),
  );
}

export async function reviewOne(
  reviewer: Reviewer,
  stored: StoredTrigger,
  once: boolean,
): Promise<Reviewed> {
  const triggerId = stored.trigger.id;
  for (let attempt = 1; ; attempt++) {
    try {
      const step = `${stored.eventId} ${attempt}`;
      const { status, commit, proposalId } = await run(reviewer, stored, once, step);
      const reasons = commit.rejected_proposals.map(({ reason }) => reason);
      return { triggerId, status, commitId: commit.id, proposalId, reasons };
    } catch (thrown) {
      const { code, message, hint } = explain(thrown);
      if (code === "STALE_BASE" && attempt < MOST_RUNS) continue;
      const reasons = [`${message} ${hint}`];
      return { triggerId, status: "failed", commitId: null, proposalId: null, reasons };
    }
  }
}

async function run(
  { call, runner, persona }: Reviewer,
  stored: StoredTrigger,
  once: boolean,
  step: string,
) {
  const { workspace } = call;
  const built = await act(
    call,
    (action) => buildPacket(action, stored, { persona }),
    `packet ${step}`,
  );
  // A connector's first pull brings its whole history, of which only the latest value is copied.
  const isOutdated =
    stored.observed?.event.suggested_records && (await changedSince(workspace, stored.observed));
  const task = reviewTask(await readPacket(workspace, built), once, isOutdated);
  const { commitEventId = "" } = madeBy(
    await awaitRun(call, await startRun(call, runner, task, `run ${step}`)),
  );
  const commit = eventById<CommitEvent["payload"]>(workspace.db, commitEventId);
  if (!commit) throw new Error("The run's commit is missing from the views.");
  return readCommit(workspace, commit);
}
