import { hashJson, sha256 } from "../../base/hash.ts";
import type { SnapshotFile, SourceEvent } from "./format.ts";

/** Pointbreak's own hashes. Its canonical JSON agrees with RFC 8785 on every member it defines. */

export const digestOf = (value: unknown) => `sha256:${hashJson(value)}`;
export const digestOfText = (text: string) => `sha256:${sha256(text)}`;
export const hexOf = (id: string) => id.slice(id.lastIndexOf(":") + 1);

/** As Rust orders strings, and with none before any. */
function byBytes(one: string | null, other: string | null): number {
  return Buffer.compare(Buffer.from(one ?? ""), Buffer.from(other ?? ""));
}

export function eventSetHashOf(events: readonly Pick<SourceEvent, "eventId" | "payloadHash">[]) {
  const entries = events
    .map(({ eventId, payloadHash }) => ({ eventId, payloadHash }))
    .sort((a, b) => (a.eventId < b.eventId ? -1 : 1));
  return digestOf({ schema: "shore.event-set.v1", events: entries });
}

/** What a co-signature names its target by. */
export function recordHashOf(event: SourceEvent): string {
  const { idempotencyKey, writer, payload } = event;
  return digestOf({ ...envelopeOf(event), idempotencyKey, writer, payload });
}

/** The members that both a record hash and a signature cover. */
export function envelopeOf(event: SourceEvent) {
  const { schema, version, eventId, eventType, target, occurredAt, payloadHash } = event;
  const assertionMode = event.assertionMode ?? "advisory";
  return { schema, version, eventId, eventType, target, occurredAt, payloadHash, assertionMode };
}

export function revisionIdOf(revision: { objectId: string; gitProvenance?: unknown }): string {
  const { objectId, gitProvenance = null } = revision;
  return `rev:${digestOf({ schema: "shore.revision-identity", version: 1, objectId, gitProvenance })}`;
}

export function objectIdOf(snapshot: readonly SnapshotFile[]): string {
  const files = snapshot
    .map(
      ({ new_path, old_path, status, is_binary, is_submodule, is_mode_only, synthetic, hunks }) => {
        const rows = hunks.flatMap((hunk) => hunk.rows);
        return {
          path: new_path,
          old_path,
          status,
          is_binary,
          is_submodule,
          is_mode_only,
          synthetic,
          rows,
        };
      },
    )
    .sort((a, b) => byBytes(a.path, b.path) || byBytes(a.old_path, b.old_path));
  return `obj:${digestOf({ schema: "shore.object-identity", version: 1, files })}`;
}
