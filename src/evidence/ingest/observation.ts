import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { canonicalJson, stringsIn } from "../../base/json.ts";
import {
  type ContentRef,
  contentRef,
  hashOf,
  type Sealed,
  sealText,
  type TextRef,
  textRef,
} from "../../store/ledger/content.ts";
import type { Draft } from "../../store/ledger/event.ts";
import { defineEvent } from "../../store/workspace/feature.ts";
import { readWatermark, type SourceEvent, watermark } from "./schema.ts";

const digest = z.string().regex(/^[0-9a-f]{32}$/);

/** All that finding duplicates needs stands here as digests, so it outlives an erasure. */
const observed = z.object({
  json: textRef,
  idempotencyKey: digest,
  sourceEventId: digest.optional(),
  fingerprint: digest.optional(),
  transition: z.object({ field: digest, values: digest }).optional(),
  watermark: watermark.optional(),
  sourceRefs: z.array(digest),
  madeFrom: z.array(contentRef).optional(),
});
export type Observed = z.output<typeof observed>;

export const sourceObserved = defineEvent({
  type: "source.observed",
  payload: observed,
  noun: () => "source event",
  headline: async ({ payload }, { ledger }) =>
    (await ledger.findJson<SourceEvent>(payload.json))?.summary ?? "",
  async searchText({ payload }, { ledger }) {
    const event = await ledger.findJson<SourceEvent>(payload.json);
    const words = event && [event.summary, event.id, event.source_refs, event.change];
    return Array.from(stringsIn(words), ([, text]) => text).join("\n");
  },
});

export interface Observation {
  id: string;
  content: Sealed<TextRef>;
  draft: Draft<Observed>;
}

/** Nothing here depends on the machine or the moment, so all who see it record the same event. */
export function observe(event: SourceEvent, madeFrom?: ContentRef[]): Observation {
  const { id, source_system: system, source_event_id: idAtSource, idempotency } = event;
  const content = sealText(canonicalJson(event), JSON.stringify([id, idempotency.key]));
  const subject = subjectOf(id);
  const fingerprint = idempotency.semantic_fingerprint;
  return {
    id,
    content,
    draft: {
      type: sourceObserved.type,
      subject,
      actor: `source:${system}`,
      source: `source:${system}`,
      // With the content, so that two replicas' deliveries meet as duplicates and not as a conflict.
      key: sha256(subject + hashOf(content.ref)),
      occurredAt: new Date(event.occurred_at).toISOString(),
      payload: {
        json: content.ref,
        idempotencyKey: digestOf("key", idempotency.key),
        sourceEventId: idAtSource ? digestOf("id", system, idAtSource) : undefined,
        fingerprint: fingerprint ? digestOf("fingerprint", fingerprint) : undefined,
        transition: transitionOf(event),
        watermark: readWatermark(event.sync_context?.source_watermark),
        sourceRefs: [...new Set(event.source_refs)].map(refDigest),
        madeFrom,
      },
    },
  };
}

export function subjectOf(id: string): string {
  return sha256(JSON.stringify(["source event", id]));
}

export function refDigest(sourceRef: string): string {
  return digestOf("ref", sourceRef);
}

function transitionOf({ source_system, change }: SourceEvent): Observed["transition"] {
  const field = [source_system, change.object_ref, change.field];
  const values = [...field, change.old_value, change.new_value];
  if (values.includes(undefined)) return undefined;
  return { field: digestOf(...field), values: digestOf(...values) };
}

/** Canonical JSON is several times slower, and only objects need it. */
function digestOf(...parts: unknown[]): string {
  const json = parts.some((part) => typeof part === "object" && part !== null)
    ? canonicalJson
    : JSON.stringify;
  return sha256(json(parts)).slice(0, 32);
}
