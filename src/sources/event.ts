import { hashJson, sha256 } from "../base/hash.ts";
import type { SourceEvent, SuggestedRecord } from "../evidence/ingest/schema.ts";

const SUMMARY_CHARACTERS = 300;

export interface Change {
  system: string;
  kind: string;
  /** The same for everyone who sees this change, by whatever route, and for no other change. */
  identity: string;
  at: string | Date;
  actor: string;
  summary: string;
  refs: string[];
  /** The record that it concerns, which need not exist yet. */
  record?: SuggestedRecord;
  details?: Omit<SourceEvent["change"], "kind">;
}

/** Nothing in it depends on who looked, or when: even `observed_at` is the source's own time. */
export function sourceEventOf(change: Change): SourceEvent {
  const { system, kind, record } = change;
  const key = `${system}:${change.identity}`;
  const at = new Date(change.at).toISOString();
  return {
    id: `source.${system}.${sha256(key).slice(0, 24)}`,
    source_system: system,
    source_event: kind,
    source_event_id: change.identity,
    occurred_at: at,
    observed_at: at,
    actor_ref: change.actor,
    summary: oneLine(change.summary),
    source_refs: change.refs,
    change: { kind, ...change.details },
    idempotency: { key, dedupe_strategy: "source_event_id" },
    sync_context: { source_watermark: at },
    candidate_state_refs: record ? [record.id] : [],
    suggested_records: record && [{ ...record, summary: oneLine(record.summary) }],
  };
}

export function oneLine(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= SUMMARY_CHARACTERS) return line;
  return `${line.slice(0, SUMMARY_CHARACTERS).toWellFormed()}…`;
}

/** A name as part of a record's id. */
export function slug(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}._-]+/gu, "-");
}

/**
 * For a source that shows how a thing stands, and not what changed. With no old value, the test for
 * equal transitions makes it a duplicate unless the thing has differed since it last stood so.
 */
export function snapshotEventOf(
  change: Omit<Change, "identity" | "details"> & { at: string; object: string },
  field: string,
  value: unknown,
): SourceEvent {
  return sourceEventOf({
    ...change,
    identity: `${change.object}@${change.at}:${hashJson(value).slice(0, 16)}`,
    details: { object_ref: change.object, field, old_value: null, new_value: value },
  });
}
