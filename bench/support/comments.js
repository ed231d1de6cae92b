import { randomBytes, randomUUID } from "node:crypto";
import { importSource } from "../../test/support/source.js";

const { keyFromSeed, sealEvent, sealText, sha256, signerWith } = await importSource(
  "src/base/hash.ts",
  "src/store/ledger/content.ts",
  "src/store/ledger/did-key.ts",
  "src/store/ledger/event.ts",
  "src/trust/keys.ts",
);

export const REMARK =
  "This retry has no cap, so a dead server would keep the worker busy for ever. ".repeat(2);
const proposals = Array.from({ length: 50 }, (_, n) => sha256(`proposal ${n}`));
const seed = randomBytes(32);

export const signer = signerWith({ did: keyFromSeed(seed).did, seed: seed.toString("base64") });

/** A batch for a ledger: new line comments with salted text, each under its proposal's tag. */
export function comments(count) {
  const made = Array.from({ length: count }, comment);
  return {
    events: made.map(({ event }) => ({ event, tags: [event.subject] })),
    contents: made.map(({ body }) => body),
  };
}

let written = 0;

function comment() {
  const request = randomUUID();
  const line = ++written;
  const subject = proposals[line % proposals.length];
  const body = sealText(REMARK, request);
  const event = sealEvent({
    type: "comment.added",
    subject,
    actor: "person:reviewer@example.com",
    source: "action",
    key: sha256(request),
    occurredAt: new Date().toISOString(),
    payload: { revision: subject, body: body.ref, lines: { start: line, end: line + 2 } },
  });
  return { event, body };
}
