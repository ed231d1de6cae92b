import * as z from "zod";
import { loadReview } from "../../../review/load.ts";
import { isAcceptance, isFinished, type Review } from "../../../review/settle.ts";
import { eventsOf } from "../../../store/views/events.ts";
import type { Action, Workspace } from "../../../store/workspace/workspace.ts";
import { keepJson } from "../save.ts";
import {
  type CommitResult,
  commitResult,
  type ModelOutput,
  missingEvidence,
} from "../schema/output.ts";
import { type CommitEvent, outputCommitted } from "./events.ts";

export const committed = z.object({
  status: commitResult.shape.status.describe("As it stands now, after any decision"),
  eventId: z.string(),
  proposalId: z.string().nullable(),
  revisionId: z.string().nullable(),
  commit: commitResult,
  missingEvidence: z.array(missingEvidence),
});
export type Committed = z.output<typeof committed>;

export function findCommit({ db }: Workspace, id: string): CommitEvent | undefined {
  return eventsOf(db, `commit:${id}`, outputCommitted)[0];
}

/** Stores a result that was made elsewhere, as a trace preloads one. It changes no state. */
export function seedCommit(action: Action, result: CommitResult): CommitEvent {
  return action.record(outputCommitted, `commit:${result.id}`, {
    result: keepJson(action, result),
    madeFrom: [],
  });
}

export async function readCommit(
  { db, ledger }: Workspace,
  { id, payload }: CommitEvent,
): Promise<Committed> {
  const stored = await ledger.json<CommitResult>(payload.result);
  const review = payload.proposal ? loadReview(db, payload.proposal) : undefined;
  const commit = review ? inStatus(stored, statusAfter(stored, review)) : stored;
  return {
    status: commit.status,
    eventId: id,
    proposalId: review?.id ?? null,
    revisionId: review?.latest.id ?? null,
    commit,
    missingEvidence: (await ledger.findJson<ModelOutput>(payload.output))?.missing_evidence ?? [],
  };
}

/** A stored result lists all that its proposal would write. This keeps what is true in a status. */
export function inStatus(result: CommitResult, status: CommitResult["status"]): CommitResult {
  const ifWritten = (refs: string[]) => (status === "accepted" ? refs : []);
  const journal = ifWritten(result.accepted_journal_entry_refs);
  const memory = ifWritten(result.accepted_memory_entry_refs);
  const rollups = status === "rejected" ? [] : result.queued_rollup_requests;
  const done = rollups.length > 0 ? "rollup_queued" : "committed";
  return {
    ...result,
    status,
    accepted_journal_entry_refs: journal,
    accepted_memory_entry_refs: memory,
    materialized_snapshot_refs: ifWritten(result.materialized_snapshot_refs),
    queued_rollup_requests: rollups,
    pending_approvals: status === result.status ? result.pending_approvals : [],
    review_signal: {
      ...result.review_signal,
      status: {
        accepted: done,
        partial: done,
        no_op: "no_update_warranted",
        pending_approval: status,
        rejected: status,
      }[status],
      journal_entry_refs: journal,
      memory_entry_refs: memory,
      rollup_requests: rollups,
    },
  };
}

function statusAfter(stored: CommitResult, { status }: Review): CommitResult["status"] {
  if (isAcceptance(status)) return stored.status === "no_op" ? "no_op" : "accepted";
  return isFinished(status) ? "rejected" : "pending_approval";
}
