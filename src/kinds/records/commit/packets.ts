import { isDeepStrictEqual } from "node:util";
import { fail } from "../../../base/errors.ts";
import { canonicalJson } from "../../../base/json.ts";
import { headIdsOf } from "../../../review/versions.ts";
import type { ContentRef } from "../../../store/ledger/content.ts";
import { eventsOf } from "../../../store/views/events.ts";
import type { Action, Workspace } from "../../../store/workspace/workspace.ts";
import { derivedId, subjectOf } from "../collections.ts";
import { readJournal } from "../journal.ts";
import { memoriesAbout, readAll, readEach, staleAmong } from "../read.ts";
import { newRecord } from "../record.ts";
import { keepJson } from "../save.ts";
import type { Fields } from "../schema/fields.ts";
import {
  type OutputKind,
  outputKind,
  type ResolvedEvidence,
  type ReviewPacket,
} from "../schema/packet.ts";
import { isGovernance } from "../schema/policy.ts";
import { type PacketEvent, packetBuilt } from "./events.ts";
import { type StoredTrigger, triggerNamed } from "./triggers.ts";

export interface StoredPacket {
  event: PacketEvent;
  packet: ReviewPacket;
}

export async function findPacket(
  workspace: Workspace,
  id: string,
): Promise<StoredPacket | undefined> {
  const [event] = eventsOf(workspace.db, `packet:${id}`, packetBuilt);
  return event && readPacket(workspace, event);
}

export async function readPacket({ ledger }: Workspace, event: PacketEvent): Promise<StoredPacket> {
  return { event, packet: await ledger.json(event.payload.packet) };
}

/** Stores a packet as it is, with the versions that what it shows has now. */
export async function keepPacket(
  action: Action,
  packet: ReviewPacket,
  { evidence = [], madeFrom = [] }: { evidence?: string[]; madeFrom?: ContentRef[] } = {},
): Promise<PacketEvent> {
  const { workspace } = action;
  const subject = `packet:${packet.id}`;
  action.guard(subject);
  const earlier = await findSamePacket(workspace, packet);
  if (earlier) return earlier;
  const bases = basesOf(workspace, packet);
  action.guard(...bases.map((base) => base.subject));
  const trigger = (await triggerNamed(workspace, String(packet.trigger.id)))?.eventId;
  return action.record(packetBuilt, subject, {
    packet: keepJson(action, packet),
    trigger,
    bases,
    evidence: [...new Set([...(trigger ? [trigger] : []), ...evidence])],
    madeFrom: [...new Set(madeFrom)],
  });
}

/** The stored packet of that id, if there is one. It must say the same. */
export async function findSamePacket(workspace: Workspace, packet: ReviewPacket) {
  const earlier = await findPacket(workspace, packet.id);
  if (!earlier || isSamePacket(earlier.packet, packet)) return earlier?.event;
  return fail(
    "KEY_CONFLICT",
    `Another packet already has the id ${packet.id}.`,
    "Nothing was stored. Give this one an id of its own.",
  );
}

function isSamePacket(one: ReviewPacket, other: ReviewPacket): boolean {
  const words = (packet: ReviewPacket) => canonicalJson({ ...packet, id: "", created_at: "" });
  return words(one) === words(other);
}

function basesOf({ db }: Workspace, { state_context, memory_context }: ReviewPacket) {
  return [
    ...state_context.snapshots.map(({ id }) => subjectOf("record", String(id))),
    ...memory_context.entries.map(({ id }) => subjectOf("memory", String(id))),
  ].map((subject) => ({ subject, heads: headIdsOf(db, subject) }));
}

const ENTRIES_FOR_A_RECORD = 20;
const NO_PERSONA = { id: "persona.reviewer", role: "Keeps the records true to their evidence." };

/** Whatever is left out is taken from the store. */
export interface PacketOptions {
  id?: string;
  createdAt?: string;
  persona?: Fields;
  /** Records to show besides the trigger's own candidates. */
  records?: readonly string[];
  resolvedEvidence?: readonly ResolvedEvidence[];
  unresolvedEvidenceRefs?: readonly string[];
  constraints?: ReviewPacket["governance_context"]["constraints"];
  allowedOutputs?: OutputKind[];
}

/** Returns the trigger's last packet while that still holds, and otherwise stores a numbered one. */
export async function buildPacket(
  action: Action,
  stored: StoredTrigger,
  options: PacketOptions = {},
): Promise<PacketEvent> {
  const { workspace } = action;
  const { packet, ...lineage } = await assemble(workspace, stored, options);
  action.guard(...lineage.subjects);
  if (options.id) return keepPacket(action, packet, lineage);

  for (let number = 1; ; number++) {
    const id = number === 1 ? packet.id : `${packet.id}.${number}`;
    const earlier = await findPacket(workspace, id);
    if (!earlier) return keepPacket(action, { ...packet, id }, lineage);
    const holds = isDeepStrictEqual(earlier.event.payload.bases, basesOf(workspace, packet));
    if (holds && isSamePacket(earlier.packet, packet)) return earlier.event;
  }
}

async function assemble(workspace: Workspace, stored: StoredTrigger, options: PacketOptions) {
  const { trigger, observed } = stored;
  const suggestions = observed?.event.suggested_records ?? [];
  const candidates = [...trigger.candidate_state_refs, ...suggestions.map(({ id }) => id)];
  const records = await readEach(workspace, "record", [...candidates, ...(options.records ?? [])]);
  const suggested = suggestions
    .filter(({ id }) => !records.some((record) => record.id === id))
    .map(({ id, type, summary }) => ({ ...newRecord(id, trigger.created_at, { type }), summary }));
  const forEachRecord = async <Entry>(
    read: (workspace: Workspace, id: string, limit: number) => Promise<Entry[]>,
  ) =>
    (await Promise.all(records.map(({ id }) => read(workspace, id, ENTRIES_FOR_A_RECORD)))).flat();
  const journal = await forEachRecord(readJournal);
  const memories = [
    ...new Map((await forEachRecord(memoriesAbout)).map((item) => [item.id, item])).values(),
  ];
  const stale = await staleAmong(
    workspace,
    memories.map(({ version }) => version.subject),
  );
  const personas = observed?.event.candidate_persona_refs ?? [];
  const [persona] = await readEach(workspace, "persona", personas);
  const policies = await readAll(workspace, "policy");

  const cited =
    trigger.evidence_refs.length > 0 ? trigger.evidence_refs : [observed?.event.id ?? trigger.id];
  const citedRecords = observed ? [] : await readEach(workspace, "record", cited);
  const known = options.resolvedEvidence ?? [
    ...(observed
      ? cited.map((ref) => ({
          ref,
          summary: trigger.summary,
          source_type: observed.event.source_event,
          observed_at: trigger.created_at,
        }))
      : []),
    ...citedRecords.map(({ id, value }) => ({
      ref: id,
      summary: value.summary,
      source_type: "record",
      observed_at: value.as_of,
      status: value.status,
    })),
  ];
  const resolved = known.filter(({ ref }) => cited.includes(ref));
  const unresolved = cited.filter((ref) => !resolved.some((item) => item.ref === ref));

  const packet: ReviewPacket = {
    id: options.id ?? derivedId(trigger.id, "trigger", "review_packet"),
    created_at: options.createdAt ?? new Date().toISOString(),
    trigger,
    evidence_packet: {
      evidence_refs: cited,
      resolved_evidence: resolved,
      unresolved_evidence_refs: [
        ...new Set([...(options.unresolvedEvidenceRefs ?? []), ...unresolved]),
      ],
    },
    state_context: {
      snapshots: [...records.map(({ value }) => value), ...suggested],
      ...(suggested.length > 0 && { new_record_refs: suggested.map(({ id }) => id) }),
    },
    journal_context: { recent_entries: journal.map(({ entry }) => entry) },
    memory_context: {
      entries: memories.map(({ value, version }) =>
        stale.has(version.subject) ? { ...value, status: "stale" } : value,
      ),
    },
    persona_context: { persona: options.persona ?? persona?.value ?? NO_PERSONA },
    governance_context: {
      constraints: options.constraints ?? policies.flatMap(({ value }) => constraintsOf(value)),
    },
    allowed_outputs: options.allowedOutputs ?? outputKind.options,
  };
  const shown = [records, memories, citedRecords, policies, persona ?? []].flat();
  return {
    packet,
    subjects: shown.map(({ version }) => version.subject),
    evidence: citedRecords.map(({ version }) => version.id),
    madeFrom: [stored.ref, ...[...shown, ...journal].map(({ body }) => body)],
  };
}

function constraintsOf(policy: object) {
  if (!isGovernance(policy)) return [];
  const { id, approval, controlled_action, evidence_requirements } = policy;
  return {
    id,
    summary: approval.reason,
    approval_required: approval.required,
    controlled_action,
    evidence_requirements,
  };
}
