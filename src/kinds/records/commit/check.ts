import { fail } from "../../../base/errors.ts";
import type { Action } from "../../../store/workspace/workspace.ts";
import { describeRequest, evidenceRefsOf, type Request } from "../change.ts";
import { addressOf, subjectOf } from "../collections.ts";
import { Draft } from "../draft.ts";
import { readCurrent } from "../read.ts";
import type { ModelOutput, Objection } from "../schema/output.ts";
import type { OutputKind, ReviewPacket } from "../schema/packet.ts";
import { type JournalEntry, stateRecord } from "../schema/record.ts";
import type { StoredPacket } from "./packets.ts";

/** Who really made a commit, and when. What the output claims for either is ignored. */
export interface Stamp {
  actor: string;
  at: string;
  triggerId: string;
}

/** An output's proposals, in the order in which they are checked and applied. */
export function requestsOf(output: ModelOutput, { actor, at, triggerId }: Stamp): Request[] {
  const { journal_entry_refs, memory_entry_refs } = output.review_signal;
  const stem = output.id.replace(/^model_output\./, "");
  const entryFor = (target: string, id?: string) =>
    ({
      id: id || `journal.${target.replace(/^state\./, "")}.${stem}`,
      state_object_id: target,
      created_at: at,
      actor_ref: actor,
      source: "agent_reasoning",
      trigger_ref: triggerId,
      rollup_requests: output.rollup_requests,
      proposed_actions: output.action_proposals,
    }) satisfies Partial<JournalEntry>;

  const states = output.state_proposals.map((proposal, index): Request => {
    const { update_class, interpretation, state_patch, evidence_refs, uncertainty } = proposal;
    const entry = {
      ...entryFor(proposal.target_state_object_id, journal_entry_refs[index]),
      update_class,
      interpretation,
      state_patch,
      evidence_refs,
      uncertainty,
    };
    return { type: "state", approvalRequired: proposal.approval_required, entry };
  });
  // Citations are captured from real files, so a model's own are not kept.
  const memories = output.memory_proposals.map(
    ({ approval_required, citations: _, ...proposal }, index): Request => {
      const derived = `memory.${proposal.agent_ref.replace(/^persona\./, "")}.${proposal.memory_key}`;
      const id = (memory_entry_refs[index] || derived).replace(/[/\\]/g, ".");
      return {
        type: "memory",
        approvalRequired: approval_required,
        memory: { ...proposal, id, created_at: at },
      };
    },
  );
  const promotions = output.promotion_proposals.map(
    (proposal): Request => ({
      type: "promotion",
      memories: proposal.source_memory_refs,
      entry: {
        ...entryFor(proposal.target_state_object_id),
        update_class: "interpretive",
        interpretation: proposal.rationale,
        state_patch: proposal.proposed_state_patch,
        evidence_refs: proposal.evidence_refs,
        uncertainty: [],
      },
    }),
  );
  const actions = output.action_proposals.map(
    (proposal, index): Request => ({
      type: "action",
      approvalRequired: proposal.approval_required,
      action: { ...proposal, id: `action.${stem}.${index + 1}`, created_at: at },
    }),
  );
  return [...states, ...memories, ...promotions, ...actions];
}

/** Holds an output to the packet that it answers, and drafts what it asks for. */
export async function checkOutput(
  action: Action,
  output: ModelOutput,
  requests: Request[],
  stored: StoredPacket,
) {
  const { packet, event } = stored;
  const shown = new Set(event.payload.bases.map(({ subject }) => subject));
  const draft = new Draft(action);
  const refused: Objection[] = [];

  for (const request of requests) {
    const object = (reason: string, more = {}) =>
      refused.push({ ...describeRequest(request), reason, ...more });
    if (output.decision === "reject") object("The output's own decision is reject.");
    if (!packet.allowed_outputs.includes(`${request.type}_proposal`))
      object(notAllowed(`${request.type}_proposal`));

    const target = "entry" in request ? request.entry.state_object_id : undefined;
    const startsFrom = request.type === "state" ? newRecordIn(packet, target) : undefined;
    const exists =
      target === undefined || startsFrom || (await readCurrent(action.workspace, "record", target));
    if (exists && request.type !== "action") {
      const cited = evidenceRefsOf(request);
      const unresolved_refs = [...new Set(cited)].filter((ref) => !isUsable(packet, ref));
      if (cited.length === 0) object("It cites no evidence.");
      if (unresolved_refs.length > 0)
        object(
          `It cites evidence that the packet did not resolve: ${unresolved_refs.join(", ")}.`,
          { unresolved_refs },
        );
      if (target && !shown.has(subjectOf("record", target)))
        object(`The packet did not show ${target}.`);
    }
    const started = { ...request, ...(startsFrom && { startsFrom }) };
    refused.push(...(await draft.add(await requireApprovalIfUnseen(action, started, shown))));
  }
  refused.push(...otherKindsRefused(output, packet));
  return { draft, refused };
}

/** An output made from an outdated packet must not overwrite what its author never saw. */
export function requireSameBases(draft: Draft, { event, packet }: StoredPacket): void {
  const moved = draft.edits.filter(({ subject, parents }) => {
    const base = event.payload.bases.find((each) => each.subject === subject);
    return base && parents.some((parent) => !base.heads.includes(parent));
  });
  if (moved.length === 0) return;
  fail(
    "STALE_BASE",
    `${moved.map(({ subject }) => addressOf(subject).id).join(" and ")} changed after packet ${packet.id} was stored.`,
    `Nothing was stored. Answer a fresh packet: countersign packet ${String(packet.trigger.id)}`,
  );
}

function newRecordIn({ state_context: state }: ReviewPacket, id = "") {
  if (!state.new_record_refs?.includes(id)) return undefined;
  return stateRecord.safeParse(state.snapshots.find((snapshot) => snapshot.id === id)).data;
}

function isUsable({ evidence_packet: evidence }: ReviewPacket, ref: string): boolean {
  return (
    evidence.evidence_refs.includes(ref) &&
    !evidence.unresolved_evidence_refs.includes(ref) &&
    evidence.resolved_evidence.some((item) => item.ref === ref)
  );
}

/** Only a person may let a memory entry be rewritten by an author who was not shown it. */
async function requireApprovalIfUnseen(
  { workspace }: Action,
  request: Request,
  shown: Set<string>,
): Promise<Request> {
  if (request.type !== "memory" || shown.has(subjectOf("memory", request.memory.id)))
    return request;
  return (await readCurrent(workspace, "memory", request.memory.id))
    ? { ...request, approvalRequired: true }
    : request;
}

function otherKindsRefused(output: ModelOutput, { allowed_outputs }: ReviewPacket): Objection[] {
  const given: [OutputKind, Pick<Objection, "proposal_type" | "summary" | "target_ref">][] = [];
  for (const { reason: summary, state_object_id: target_ref } of output.rollup_requests)
    given.push(["rollup_request", { proposal_type: "rollup", summary, target_ref }]);
  for (const { summary } of output.missing_evidence)
    given.push(["missing_evidence", { proposal_type: "state", summary }]);
  if (output.decision === "no_op")
    given.push(["no_op", { proposal_type: "state", summary: output.review_signal.summary }]);
  return given
    .filter(([kind]) => !allowed_outputs.includes(kind))
    .map(([kind, objection]) => ({ ...objection, reason: notAllowed(kind) }));
}

function notAllowed(kind: string): string {
  return `The packet does not allow ${kind}.`;
}
