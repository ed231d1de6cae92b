import { hashJson, sha256 } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { bytesOfDid, DID_PATTERN, didOf } from "../../store/ledger/did-key.ts";
import { isSignedBy, preAuthenticated } from "../../store/ledger/signature.ts";
import type { SnapshotFile, SourceEvent, SourceRecord } from "./format.ts";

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
function envelopeOf(event: SourceEvent) {
  const { schema, version, eventId, eventType, target, occurredAt, payloadHash } = event;
  const assertionMode = event.assertionMode ?? "advisory";
  return { schema, version, eventId, eventType, target, occurredAt, payloadHash, assertionMode };
}

export function revisionIdOf(revision: { objectId: string; gitProvenance?: unknown }): string {
  const { objectId, gitProvenance = null } = revision;
  return `rev:${digestOf({ schema: "shore.revision-identity", version: 1, objectId, gitProvenance })}`;
}

export function objectIdOf(snapshot: readonly SnapshotFile[]): string {
  const files = snapshot.map((file) => {
    const { new_path: path, old_path, status, is_binary, is_submodule, is_mode_only } = file;
    const flags = { is_binary, is_submodule, is_mode_only, synthetic: file.synthetic };
    return { path, old_path, status, ...flags, rows: file.hunks.flatMap(({ rows }) => rows) };
  });
  files.sort((a, b) => byBytes(a.path, b.path) || byBytes(a.old_path, b.old_path));
  return `obj:${digestOf({ schema: "shore.object-identity", version: 1, files })}`;
}

const SIGNATURE_BYTES = 64;
const POINT_BYTES = 32;
const PRIME = 2n ** 255n - 19n;
const ORDER_EIGHT = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;
/** The y of each point of small order. With such a key, anyone can make a signature that verifies. */
const WEAK_POINTS = new Set([0n, 1n, PRIME - 1n, ORDER_EIGHT, PRIME - ORDER_EIGHT]);

/** The records that mark a store's upgrade: the key of each, and what else it signs. */
export const CONTROL_RECORDS = new Map([
  [
    "pointbreak.store-capability-activation",
    {
      keyOf: () => "store_capability_activation:review_change_revision_v1:root",
      signs: ["cohortManifestHash", "minimumReaderProfile", "requiredCapabilities"],
    },
  ],
  [
    "pointbreak.bulk-adoption-completion",
    {
      keyOf: (record: SourceRecord) => `bulk_adoption_completion:${String(record.completionId)}`,
      signs: ["completionId", "coveredRecordSetHash"],
    },
  ],
]);

export function signerOf({ signer, writer }: SourceRecord): string {
  return signer ?? writer.actorId;
}

export function eventMessage(event: SourceEvent, signer = signerOf(event)): Buffer {
  const view = { ...envelopeOf(event), actorId: event.writer.actorId, signer };
  return preAuthenticated("application/vnd.shore.event-tbs.v1+json", canonicalJson(view));
}

/** Its own signature, or a co-signature that is given. */
export function eventVerifies(
  event: SourceEvent,
  signer = signerOf(event),
  signature = event.signature,
): boolean {
  return verifies(signer, eventMessage(event, signer), signature);
}

export function controlRecordVerifies(record: SourceRecord): boolean {
  const { schema, writer, signature } = record;
  const control = CONTROL_RECORDS.get(schema);
  if (!control) return false;
  const members = ["signer", "occurredAt", "activationId", "bulkAdoptionManifestHash"];
  const view = {
    ...Object.fromEntries([...members, ...control.signs].map((name) => [name, record[name]])),
    schema: `${schema}-tbs`,
    version: 1,
    logicalKey: control.keyOf(record),
    actorId: writer.actorId,
  };
  const message = preAuthenticated(`application/vnd.${schema}-tbs.v1+json`, canonicalJson(view));
  return verifies(signerOf(record), message, signature);
}

/** As strict as Pointbreak, where Node would take unpadded base64 or a weak point. */
function verifies(signer: string, message: Buffer, signature: SourceRecord["signature"]): boolean {
  if (signature?.alg !== "ed25519" || signature.sigVersion !== 1) return false;
  const bytes = Buffer.from(signature.sig, "base64");
  if (bytes.length !== SIGNATURE_BYTES || bytes.toString("base64") !== signature.sig) return false;
  if (!DID_PATTERN.test(signer)) return false;
  const key = bytesOfDid(signer);
  if (didOf(key) !== signer || [key, bytes.subarray(0, POINT_BYTES)].some(isWeak)) return false;
  return isSignedBy(signer, message, bytes);
}

function isWeak(point: Buffer): boolean {
  const y = BigInt.asUintN(255, BigInt(`0x${Buffer.from(point).reverse().toString("hex")}`));
  return WEAK_POINTS.has(y % PRIME);
}
