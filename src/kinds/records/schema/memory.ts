import * as z from "zod";
import { lineRange } from "../../../review/events.ts";
import { type Fields, name, texts, time } from "./fields.ts";

/** Code that a fact rests on, as it read when the fact was proposed. No lines means the whole file. */
const citation = z.looseObject({
  path: z.string(),
  lines: lineRange.optional(),
  quote: z.string().optional(),
});

/** A rule file that states a fact. */
const origin = z.object({
  path: z.string(),
  heading: z.string().optional(),
  /** Globs of the files that it applies to, from the project's root. Absent where it applies to all. */
  patterns: z.array(z.string().min(1).max(1_000)).optional(),
  /** Its client loads the file only when asked to. */
  on_request: z.boolean().optional(),
});

export const memoryFields = z.looseObject({
  agent_ref: z.string(),
  memory_key: z.string(),
  layer: z.enum(["foundation", "active", "searchable", "draft"]),
  memory_type: z.enum([
    "identity",
    "preference",
    "pattern",
    "relationship",
    "tooling",
    "domain_observation",
    "working_theory",
    "lesson",
  ]),
  summary: z.string(),
  content: z.string(),
  confidence: z.number().min(0).max(1),
  evidence_refs: texts,
  related_state_refs: texts.optional(),
  promotion_status: z.enum(["private", "candidate", "proposed", "promoted", "rejected"]),
  supersedes_ref: z.string().optional(),
});

/**
 * A remembered fact is a memory entry, not a record: it is one statement, and is replaced whole.
 * `citations` and `imported_from` are Countersign's additions to the format.
 */
export const memoryEntry = memoryFields.extend({
  id: name,
  created_at: time,
  updated_at: time.optional(),
  last_reviewed_at: time.optional(),
  status: z.enum(["active", "draft", "stale", "superseded", "rejected"]).optional(),
  superseded_by_ref: z.string().optional(),
  promotion_target_ref: z.string().optional(),
  review_notes: texts.optional(),
  citations: z.array(citation).optional(),
  imported_from: z.array(origin).optional(),
});
export type MemoryEntry = z.output<typeof memoryEntry>;

/** Of a value from any collection, which need not be a valid fact. */
export function citationsIn(value: Fields = {}) {
  return memoryEntry.shape.citations.safeParse(value.citations).data ?? [];
}

/** What a persona keeps private is told to it alone. */
export function privateTo({ agent_ref, promotion_status }: MemoryEntry): string | undefined {
  return promotion_status === "private" && agent_ref.startsWith("persona.") ? agent_ref : undefined;
}
