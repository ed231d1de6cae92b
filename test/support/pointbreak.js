import { sign } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  digestOf,
  digestOfText,
  eventMessage,
  hexOf,
  objectIdOf,
  revisionIdOf,
} from "../../src/interop/pointbreak/signature.ts";
import { keyFromSeed } from "../../src/store/ledger/did-key.ts";
import { scratchFolder } from "./folders.js";

export const REVIEWER = "actor:git-email:reviewer@example.com";
const KINDS = { " ": "context", "+": "added", "-": "removed" };
const key = keyFromSeed(Buffer.alloc(32, 7));

export const signatureOn = (event) => ({
  alg: "ed25519",
  sigVersion: 1,
  sig: sign(null, eventMessage(event, key.did), key.privateKey).toString("base64"),
});
export const SIGNER = key.did;

export const hunk = (old_start, new_start, ...rows) => ({
  old_start,
  new_start,
  rows: rows.map((row) => ({ kind: KINDS[row[0]], text: row.slice(1) })),
});

export const changed = (path, hunks, rest) => ({
  status: "modified",
  old_path: path,
  new_path: path,
  old_mode: "100644",
  new_mode: "100644",
  is_binary: false,
  is_submodule: false,
  is_mode_only: false,
  synthetic: false,
  hunks,
  ...rest,
});

export const RETRY = changed("src/retry.ts", [
  hunk(40, 40, " function retry() {", "-  wait(1);", "+  backOff(1);", "+  count++;", " }"),
  hunk(900, 901, " // limits", "-const most = 3;", "+const most = 5;", " // end"),
]);

/** Writes a Pointbreak store, one event at a time. */
export function pointbreakStore(root = scratchFolder()) {
  let count = 0;
  function write(path, value) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), JSON.stringify(value));
  }

  function add(eventType, payload, { by = "actor:agent:builder", signed, ...rest } = {}) {
    const idempotencyKey = `${eventType}:${digestOf(payload)}`;
    const event = {
      schema: "shore.event",
      version: 1,
      eventId: `evt:${digestOfText(idempotencyKey)}`,
      eventType,
      idempotencyKey,
      target: { journalId: "journal:default" },
      writer: { actorId: by, producer: { name: "pointbreak", version: "0.9.0" } },
      occurredAt: new Date(Date.UTC(2026, 6, 1, 0, count++)).toISOString(),
      payloadHash: digestOf(payload),
      payload,
      ...rest,
    };
    if (signed) Object.assign(event, { signer: key.did, signature: signatureOn(event) });
    write(fileOf(event), event);
    return event;
  }

  function capture(files = [RETRY], rest = {}) {
    const objectId = objectIdOf(files);
    const artifact = {
      schema: "shore.object",
      version: 2,
      snapshot: { object_id: objectId, files },
    };
    const hash = digestOf(artifact);
    const path = `artifacts/objects/${hexOf(hash)}.json`;
    write(path, { ...artifact, contentHash: hash });
    const revision = { id: revisionIdOf({ objectId }), objectId };
    const workObject = { kind: "revision", revision, objectArtifactContentHash: hash, ...rest };
    const event = add("t:02", { workObject }, { signed: true });
    const target = { kind: "revision", revisionId: revision.id };
    return {
      id: revision.id,
      event,
      hash,
      path,
      target,
      observe: (title, at, more, options) =>
        add(
          "t:03",
          { observationId: title, title, target: { ...target, ...at }, ...more },
          options,
        ),
      assess: (assessmentId, assessment, by, replacesAssessmentIds = []) =>
        add(
          "t:04",
          { assessmentId, assessment, target, replacesAssessmentIds },
          { by, assertionMode: "operative" },
        ),
    };
  }

  function note(body) {
    const bodyContentHash = digestOfText(body);
    const bodyArtifactPath = `artifacts/notes/${hexOf(bodyContentHash)}.json`;
    write(bodyArtifactPath, { schema: "shore.note-body", version: 1, body });
    return { bodyArtifactPath, bodyContentHash };
  }

  return { root, write, add, capture, note };
}

export const fileOf = ({ eventId }) => `events/${hexOf(eventId)}.json`;

export const lines = (startLine, endLine = startLine, side = "new") => ({
  kind: "range",
  filePath: RETRY.new_path,
  side,
  startLine,
  endLine,
});
