import { expect, test } from "vitest";
import { DID_PATTERN, keyFromSeed } from "../../src/store/ledger/did-key.ts";
import { lineFor, parseAllowedSigners } from "../../src/trust/allowed-signers.ts";
import { didOfSshKey, sshKeyOf } from "../../src/trust/ssh.ts";
import { parseCheckpoint } from "../../src/upkeep/proof/checkpoint.ts";
import { verifyReceipt } from "../../src/upkeep/proof/receipt.ts";
import { storeWithDocument } from "../support/documents.js";
import { fuzz } from "./mutate.js";

const { did } = keyFromSeed(Buffer.alloc(32, 7));

async function receiptOfDecision() {
  const { person, propose } = await storeWithDocument();
  const { revisionId: revision } = await propose();
  const { decisionId: decision } = await person("decide", { revision, value: "accepted" });
  return person("receipt", { decision });
}

test("allowed signers give only keys that can be written out again", async () => {
  const line = lineFor({ actor: "person:The Reviewer", did });
  await fuzz([`# Team\n${line} laptop\nagent:builder,lead@example.com ${did}\n`], (bytes) => {
    for (const each of parseAllowedSigners(String(bytes), "signers").enrolments) {
      expect(each.did).toMatch(DID_PATTERN);
      expect(didOfSshKey(sshKeyOf(each.did))).toBe(each.did);
    }
  });
});

test("an ssh key gives a did:key or nothing", async () => {
  await fuzz([`${sshKeyOf(did)} laptop`], (bytes) => {
    expect(didOfSshKey(String(bytes)) ?? did).toMatch(DID_PATTERN);
  });
});

test("a checkpoint that still has its signer still says the same", async () => {
  const { checkpoint } = await receiptOfDecision();
  const codes = await fuzz([checkpoint], (bytes) => {
    const read = parseCheckpoint(String(bytes));
    if (read.signers.length > 0) expect(read).toEqual(parseCheckpoint(checkpoint));
  });
  expect(codes).toEqual(["INVALID_INPUT"]);
});

test("a receipt that still verifies still says the same", async () => {
  const text = JSON.stringify(await receiptOfDecision());
  const original = await verifyReceipt(text);
  expect(original.ok).toBe(true);
  const codes = await fuzz(
    [text],
    async (bytes) => {
      const read = await verifyReceipt(String(bytes));
      if (read.ok) expect(read).toEqual(original);
    },
    200,
  );
  expect(codes).toContain("INVALID_INPUT");
});
