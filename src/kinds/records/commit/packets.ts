import { fail } from "../../../base/errors.ts";
import { canonicalJson } from "../../../base/json.ts";
import { headsOf } from "../../../review/versions.ts";
import type { ContentRef } from "../../../store/ledger/content.ts";
import { eventsOf } from "../../../store/views/events.ts";
import type { Action, Workspace } from "../../../store/workspace/workspace.ts";
import { subjectOf } from "../collections.ts";
import { keepJson } from "../save.ts";
import type { ReviewPacket } from "../schema/packet.ts";
import { type PacketEvent, packetBuilt } from "./events.ts";
import { triggerNamed } from "./triggers.ts";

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
  if (!earlier || saysTheSame(earlier.packet, packet)) return earlier?.event;
  return fail(
    "KEY_CONFLICT",
    `Another packet already has the id ${packet.id}.`,
    "Nothing was stored. Give this one an id of its own.",
  );
}

export function saysTheSame(one: ReviewPacket, other: ReviewPacket): boolean {
  const words = (packet: ReviewPacket) => canonicalJson({ ...packet, id: "", created_at: "" });
  return words(one) === words(other);
}

export function basesOf({ db }: Workspace, { state_context, memory_context }: ReviewPacket) {
  return [
    ...state_context.snapshots.map(({ id }) => subjectOf("record", String(id))),
    ...memory_context.entries.map(({ id }) => subjectOf("memory", String(id))),
  ].map((subject) => ({ subject, heads: headsOf(db, subject).map(({ id }) => id) }));
}
