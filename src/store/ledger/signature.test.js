import { randomBytes, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { testData } from "../../../test/support/folders.js";
import { bytesOfDid, didOf, keyFromSeed } from "./did-key.ts";
import { sealEvent } from "./event.ts";
import { checkSignatures, preAuthenticated, reencode, signEvent } from "./signature.ts";

describe.skipIf(!testData)("public vectors", () => {
  const vector = (path) => JSON.parse(readFileSync(join(testData, "vectors", path), "utf8"));

  test("DSSE's encoding", () => {
    const { payloadType, body, pae } = vector("dsse/hello-world.json");
    expect(preAuthenticated(payloadType, body).toString()).toBe(pae);
  });

  test("each seed gives its did:key", () => {
    const entries = Object.entries(vector("did-key/ed25519-x25519.json"));
    expect(entries).toHaveLength(5);
    for (const [did, { seed }] of entries) {
      expect([keyFromSeed(Buffer.from(seed, "hex")).did, didOf(bytesOfDid(did))]).toEqual([
        did,
        did,
      ]);
    }
  });
});

describe("a signature", async () => {
  const { did, privateKey } = keyFromSeed(randomBytes(32));
  const event = sealEvent({
    type: "decision.made",
    subject: "s",
    actor: "person:reviewer@example.com",
    source: "test",
    key: "k",
    occurredAt: "2026-01-01T00:00:00Z",
    payload: { value: "rejected" },
  });
  const signature = await signEvent(event, {
    did,
    sign: async (message) => sign(null, message, privateKey),
  });
  const verifies = async (changed, stored = signature) =>
    (await checkSignatures({ ...changed, signatures: [stored] }))[0].verifies;

  test("verifies on the event that it was made for", async () =>
    expect(await verifies(event)).toBe(true));

  test.each([
    { type: "comment.added" },
    { subject: "t" },
    { actor: "person:other@example.com" },
    { source: "elsewhere" },
    { key: "l" },
    { occurredAt: "2025-01-01T00:00:00Z" },
    { payload: { value: "accepted" } },
  ])("fails after a change of %j, rehashed or not", async (change) => {
    const changed = { ...event, ...change };
    expect([await verifies(changed), await verifies(sealEvent(changed))]).toEqual([false, false]);
  });

  test.each([
    { occurredAt: "Jan 1 2025 00:00 UTC" },
    { writer: { name: 'another "writer"', version: "2" } },
  ])("fits a copy with %j, and still says what time it signed", async (change) => {
    const copy = { ...event, ...change };
    const reencoded = reencode(signature, event, copy);
    expect(await checkSignatures({ ...copy, signatures: [reencoded] })).toEqual([
      { signer: did, occurredAt: event.occurredAt, verifies: true },
    ]);
    expect(reencode(reencoded, copy, event)).toBe(signature);
    expect([
      await verifies(copy),
      await verifies(event, reencoded),
      await verifies(copy, `${reencoded} `),
      await verifies(copy, reencoded.replace('["2026', '["2025')),
    ]).toEqual([false, false, false, false]);
  });

  test("covers its own time and signer, and garbage is merely invalid", async () => {
    const [, time, bytes] = signature.split(" ");
    const other = keyFromSeed(randomBytes(32)).did;
    const forged = [
      `${did} 2020-01-01T00:00:00.000Z ${bytes}`,
      `${other} ${time} ${bytes}`,
      `${did} ${time} AA`,
      "",
      "did:key:z x y",
      "passkey:a.b@localhost {}",
    ];
    for (const each of forged) expect(await verifies(event, each), each).toBe(false);
  });
});
