import * as z from "zod";

/** State System's source events and triggers. Fields that are not named here are kept as they are. */

const recordId = z
  .string()
  .min(1, "must not be empty")
  .regex(/^[^/\\]*$/, "must not hold a slash");

/** RFC 3339, which allows small letters and a space before the hour; also `+0200`, as `date` writes it. */
export const instant = z
  .string()
  .overwrite((text) =>
    text
      .trim()
      .toUpperCase()
      .replace(" ", "T")
      .replace(/([+-]\d\d)(\d\d)$/, "$1:$2"),
  )
  .check(
    z.iso.datetime({
      offset: true,
      error: "must be a time with its zone, such as 2026-03-02T09:01:00Z",
    }),
  );

const refs = z.array(z.string());

/** Countersign's own field: how a candidate record would start, should there be none yet. */
const suggestedRecord = z.object({ id: recordId, type: z.string(), summary: z.string() });
export type SuggestedRecord = z.output<typeof suggestedRecord>;

export const sourceEvent = z.looseObject({
  id: recordId,
  source_system: z.string().regex(/^\P{Cc}{1,200}$/u, "must be one line of 1 to 200 characters"),
  source_event: z.string(),
  source_event_id: z.string().optional(),
  occurred_at: instant,
  observed_at: instant,
  actor_ref: z.string(),
  summary: z.string(),
  source_refs: refs,
  change: z.looseObject({
    kind: z.string(),
    object_ref: z.string().optional(),
    field: z.string().optional(),
    old_value: z.unknown().optional(),
    new_value: z.unknown().optional(),
    payload_summary: z.string().optional(),
  }),
  idempotency: z.looseObject({
    key: z.string().min(1, "must not be empty, or every such event would repeat the first"),
    dedupe_strategy: z.enum(["source_event_id", "source_ref_and_change", "semantic"]),
    semantic_fingerprint: z.string().optional(),
    duplicate_of_ref: z.string().optional(),
  }),
  sync_context: z
    .looseObject({
      sync_id: z.string().optional(),
      cursor: z.string().optional(),
      source_watermark: z.string().optional(),
      partial: z.boolean().optional(),
      confidence: z.enum(["high", "medium", "low", "unknown"]).optional(),
    })
    .optional(),
  candidate_state_refs: refs.optional(),
  suggested_records: z.array(suggestedRecord).optional(),
  candidate_persona_refs: refs.optional(),
  governance_refs: refs.optional(),
});
export type SourceEvent = z.output<typeof sourceEvent>;

export const trigger = z.looseObject({
  id: recordId,
  source: z.enum([
    "human_edit",
    "meeting",
    "message",
    "task_update",
    "tool_result",
    "scheduled_review",
    "agent_reasoning",
    "metric_update",
  ]),
  created_at: instant,
  actor_ref: z.string(),
  summary: z.string(),
  payload: z.record(z.string(), z.unknown()).optional(),
  evidence_refs: refs,
  candidate_state_refs: refs,
  candidate_memory_refs: refs.optional(),
  persona_ref: z.string().optional(),
  governance_refs: refs.optional(),
});
export type Trigger = z.output<typeof trigger>;

/** In order of priority. */
export const duplicateReason = z.enum([
  "idempotency_key",
  "source_event_id",
  "semantic_fingerprint",
  "field_transition",
]);
export type DuplicateReason = z.output<typeof duplicateReason>;

export const watermarkStatus = z.enum(["in_order", "out_of_order", "unknown"]);
export type WatermarkStatus = z.output<typeof watermarkStatus>;

export const ingestResult = z.object({
  id: z.string().describe("The source event's own id"),
  eventId: z.string().describe("The event that holds the source event with that id"),
  created: z.boolean().describe("Whether it is news, and so has a trigger"),
  duplicateOf: z.string().nullable().describe("The `eventId` of the original"),
  duplicateReason: duplicateReason.nullable(),
  watermarkStatus,
});
export type IngestResult = z.output<typeof ingestResult>;

const DECIMAL = /^-?\d{1,40}(\.\d{1,40})?$/;
const PLACES = 40;

/** Values are decimal text, since sequence numbers and nanoseconds outgrow a float. */
export const watermark = z.object({
  scale: z.enum(["number", "instant", "opaque"]),
  value: z.string().regex(DECIMAL).optional(),
});
export type Watermark = z.output<typeof watermark>;

export function readWatermark(given = ""): Watermark | undefined {
  const text = given.trim();
  if (text === "") return undefined;
  if (DECIMAL.test(text)) return { scale: "number", value: text };
  const time = instant.safeParse(text).data;
  if (!time) return { scale: "opaque" };
  const [fraction = ""] = /\.\d{1,40}/.exec(time) ?? [];
  // Counted from before year 0, so that the number is positive and the fraction can be appended.
  const seconds = (Date.parse(time.replace(/\.\d+/, "")) - Date.UTC(-1, 0)) / 1000;
  return { scale: "instant", value: `${seconds}${fraction}` };
}

export function isBelow(value: string, other: string): boolean {
  return scaled(value) < scaled(other);
}

function scaled(decimal: string): bigint {
  const [whole, fraction = ""] = decimal.split(".");
  return BigInt(whole + fraction.padEnd(PLACES, "0"));
}
