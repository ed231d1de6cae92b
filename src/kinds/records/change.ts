import * as z from "zod";
import { eventId } from "../../store/ledger/event.ts";
import { stateContent } from "./collections.ts";
import type { Fields } from "./schema/fields.ts";
import type { MemoryEntry } from "./schema/memory.ts";
import type { ApprovedAction, JournalEntry, StateRecord } from "./schema/record.ts";

/** One thing that a proposal asks for. `approvalRequired` keeps it from any policy's acceptance. */
export type Request = { approvalRequired?: boolean } & (
  | { type: "state"; entry: JournalEntry; startsFrom?: StateRecord }
  | { type: "promotion"; entry: JournalEntry; memories: string[] }
  | { type: "memory"; memory: MemoryEntry }
  | { type: "action"; action: ApprovedAction }
);

/** What a revision asks for: a next version of each subject. No proposal reaches a persona or policy. */
export const stateChange = z.object({
  edits: z.array(
    z.object({
      subject: z.string().regex(/^(record|memory|action):/),
      parents: z.array(eventId),
      content: stateContent,
    }),
  ),
  /** The requests that the edits were worked out from, as a JSON list. */
  requests: stateContent.shape.body,
});
export type StateChange = z.output<typeof stateChange>;

/** The subject of a request as objections name it. */
export function describeRequest(request: Request) {
  const described = (summary: string, target_ref: string) => ({
    proposal_type: request.type,
    summary,
    target_ref,
  });
  if ("entry" in request)
    return described(request.entry.interpretation, request.entry.state_object_id);
  if ("memory" in request) return described(request.memory.summary, request.memory.agent_ref);
  return described(request.action.summary, targetOf(request.action.target));
}

export function evidenceRefsOf(request: Request): string[] {
  if (request.type === "action") return [];
  return (request.type === "memory" ? request.memory : request.entry).evidence_refs;
}

function targetOf({ state_object_id, target_ref, owner_ref }: Fields = {}): string {
  return [state_object_id, target_ref, owner_ref].find((ref) => typeof ref === "string") ?? "";
}
