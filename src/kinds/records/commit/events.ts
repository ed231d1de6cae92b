import * as z from "zod";
import type { Trigger } from "../../../evidence/ingest/schema.ts";
import { contentRef, textRef } from "../../../store/ledger/content.ts";
import { eventId } from "../../../store/ledger/event.ts";
import { defineEvent, type EventOf } from "../../../store/workspace/feature.ts";
import type { CommitResult } from "../schema/output.ts";

const madeFrom = z.array(contentRef);

/** Its subject is `packet:` and the packet's id. */
export const packetBuilt = defineEvent({
  type: "packet.built",
  payload: z.object({
    packet: textRef,
    /** The source event or rollup request behind its trigger, if that is stored here. */
    trigger: eventId.optional(),
    /** The heads of each subject that it shows, since a snapshot carries no version of its own. */
    bases: z.array(z.object({ subject: z.string(), heads: z.array(eventId) })),
    evidence: z.array(eventId),
    madeFrom,
  }),
  noun: () => "packet",
  headline: async ({ subject }) => subject.replace("packet:", ""),
  searchText: async ({ subject }) => subject.replace("packet:", ""),
});

/** Every commit for a trigger carries this tag, so that a review can make sure to be the first. */
export const reviewTag = (triggerEventId: string) => `reviewed:${triggerEventId}`;

/** Its subject is `commit:` and the commit's id. One that a trace preloads has only a result. */
export const outputCommitted = defineEvent({
  type: "output.committed",
  payload: z.object({
    result: textRef,
    output: textRef.optional(),
    packet: eventId.optional(),
    trigger: eventId.optional(),
    proposal: z.string().optional(),
    /** The fixture runner proposed nothing, so the trigger still waits for any other reviewer. */
    trial: z.literal(true).optional(),
    madeFrom,
  }),
  tags: ({ trigger }) => [trigger && reviewTag(trigger)],
  noun: () => "commit",
  async headline({ payload }, { ledger }) {
    const result = await ledger.findJson<CommitResult>(payload.result);
    return result ? `${result.id}: ${result.status.replace("_", " ")}` : "";
  },
  async searchText({ subject, payload }, { ledger }) {
    const { summary } = (await ledger.findJson<CommitResult>(payload.result))?.review_signal ?? {};
    const id = subject.replace("commit:", "");
    return typeof summary === "string" ? `${summary}\n${id}` : id;
  },
});

/** Its subject is `rollup:` and the trigger's id. */
export const rollupRequested = defineEvent({
  type: "rollup.requested",
  payload: z.object({
    trigger: textRef,
    record: z.string(),
    /** It is held until this proposal is accepted. */
    proposal: z.string().optional(),
    /** The records whose rollups led here. None is asked for twice, so a cycle ends. */
    chain: z.array(z.string()),
    madeFrom,
  }),
  noun: () => "rollup",
  headline: async ({ payload }, { ledger }) =>
    (await ledger.findJson<Trigger>(payload.trigger))?.summary ?? "",
  searchText: async ({ payload }, { ledger }) =>
    (await ledger.findJson<Trigger>(payload.trigger))?.summary ?? "",
});

export type PacketEvent = EventOf<typeof packetBuilt>;
export type CommitEvent = EventOf<typeof outputCommitted>;
export type RollupEvent = EventOf<typeof rollupRequested>;
