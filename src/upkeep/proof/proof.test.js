import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { testData } from "../../../test/support/folders.js";
import { openReview } from "../../../test/support/review.js";
import { tamperWith } from "../../../test/support/sqlite-engine.js";
import { refusal } from "../../../test/support/store.js";
import { didOf } from "../../store/ledger/did-key.ts";
import { leafHash, MerkleTree, rootFrom } from "../../store/ledger/merkle.ts";
import { isNoteSignedBy, parseCheckpoint, parseNote, verifierKey } from "./checkpoint.ts";
import { verifyReceipt } from "./receipt.ts";

function treeOf(leaves) {
  const tree = new MerkleTree();
  const proofs = leaves.map(() => []);
  for (const [index, leaf] of leaves.entries()) tree.add(leaf, proofs[index]);
  return { root: tree.finish(), proofs };
}

describe.skipIf(!testData)("public vectors", () => {
  const vector = (...path) => readFileSync(join(testData, "vectors", ...path), "utf8");
  const bytes = (base64) => Buffer.from(base64, "base64");

  test("RFC 6962 roots and inclusion proofs", () => {
    const { leafInputsHex, ...rest } = JSON.parse(vector("rfc6962/tree.json"));
    const roots = Object.values(rest).find((list) => list.length === 9);
    const leaves = leafInputsHex.map((hex) => leafHash(Buffer.from(hex, "hex")));
    expect(roots.map((_, size) => treeOf(leaves.slice(0, size)).root.toString("hex"))).toEqual(
      roots,
    );

    for (const name of readdirSync(join(testData, "vectors/rfc6962/inclusion"))) {
      const { leafIdx, treeSize, root, proof, wantErr, ...leaf } = JSON.parse(
        vector("rfc6962/inclusion", name),
      );
      const nodes = (proof ?? []).map(bytes);
      expect(
        rootFrom(bytes(leaf.leafHash), leafIdx, treeSize, nodes)?.toString("base64") !== root,
        name,
      ).toBe(wantErr);
      if (!wantErr) expect(treeOf(leaves.slice(0, treeSize)).proofs[leafIdx]).toEqual(nodes);
    }
  });

  test("signed notes and checkpoints", () => {
    const key = vector("signed-note/example.vkey.txt").trim();
    const [, name, base64] = /^([^+]+)\+\w+\+(.+)$/.exec(key);
    const did = didOf(bytes(base64).subarray(1));
    const note = vector("signed-note/example.note.txt");
    expect(verifierKey(name, did)).toBe(key);
    expect(
      [note, note.replace("an", "no")].map((each) => isNoteSignedBy(parseNote(each), name, did)),
    ).toEqual([true, false]);
    expect(parseCheckpoint(vector("signed-note/checkpoint.note.txt"))).toMatchObject({
      size: 20852163,
      signers: [],
    });
  });
});

test("every leaf's proof leads to the root, from its own place alone", () => {
  for (let size = 1; size <= 20; size++) {
    const leaves = Array.from({ length: size }, (_, index) => leafHash(String(index)));
    const { root, proofs } = treeOf(leaves);
    for (const [index, leaf] of leaves.entries()) {
      const places = Array.from({ length: size + 2 }, (_, place) => place - 1);
      expect(
        places.filter((place) => rootFrom(leaf, place, size, proofs[index])?.equals(root)),
      ).toEqual([index]);
    }
  }
});

async function decided() {
  const review = await openReview();
  const { agent, person, proposal, revision } = review;
  await agent("check.report", { proposal, name: "tests", exitCode: 0 });
  await person("comment", { proposal, message: "Private remark" });
  const { decisionId } = await person("decide", {
    revision,
    value: "rejected",
    message: "Private reason",
  });
  return { ...review, decisionId };
}

describe("a checkpoint", () => {
  test("holds while the log only grows, however its file was saved", async () => {
    const { person, proposal } = await decided();
    const { checkpoint } = await person("checkpoint");
    await person("comment", { proposal, message: "Later" });
    for (const saved of [
      checkpoint,
      checkpoint.replaceAll("\n", " \r"),
      `\n${checkpoint.replaceAll("\n", "\r\n")}\r\n`,
    ]) {
      expect((await person("verify", { checkpoint: saved })).problems).toEqual([]);
    }
    const forged = await person("verify", { checkpoint: checkpoint.replace("\n4\n", "\n5\n") });
    expect(forged.problems).toMatchObject([{ code: "CHECKPOINT_INVALID" }]);
    expect(await refusal(person("verify", { checkpoint: "" }))).toBe("INVALID_INPUT");
  });

  test.each([
    ["truncated", "DELETE FROM entries WHERE position > 3", "LOG_TRUNCATED"],
    [
      "removed",
      "DELETE FROM entries WHERE position = 2; UPDATE entries SET position = 2 WHERE position = 5",
      "LOG_DIVERGED",
    ],
    [
      "altered",
      // Passed off as the work of 0.1.0, which could write unsigned.
      `UPDATE entries SET signatures = '[]',
         body = json_set(body, '$.occurredAt', '2001-01-01T00:00:00.000Z', '$.writer.version', '0.1.0')`,
      "LOG_DIVERGED",
    ],
    [
      "reordered",
      "UPDATE entries SET position = -position WHERE position IN (2, 3); UPDATE entries SET position = 5 + position WHERE position < 0",
      "LOG_DIVERGED",
    ],
  ])("detects an event %s", async (_, sql, code) => {
    const { workspace, person, proposal } = await decided();
    const { checkpoint } = await person("checkpoint");
    await person("comment", { proposal, message: "Later" });
    await tamperWith(workspace.place.store, sql);
    // The views would give a shorter ledger away.
    rmSync(join(workspace.place.store, "views.sqlite"));
    expect((await person("verify")).ok).toBe(true);
    expect((await person("verify", { checkpoint })).problems).toMatchObject([{ code }]);
  });
});

describe("a receipt", () => {
  test("proves the decision, its revision and its checks, and holds no content", async () => {
    const { person, decisionId, revision } = await decided();
    const text = JSON.stringify(await person("receipt", { decision: decisionId }));
    expect(await verifyReceipt(text)).toMatchObject({
      ok: true,
      decision: { id: decisionId, value: "rejected" },
      revision: { id: revision, objectId: expect.any(String) },
      checks: [{ exitCode: 0, observed: false }],
    });
    expect(text).not.toContain("Private");
  });

  test("fails after any tampering", async () => {
    const { person, decisionId } = await decided();
    const made = await person("receipt", { decision: decisionId });
    const other = await decided();
    const foreign = await other.person("receipt", { decision: other.decisionId });
    for (const tamper of [
      (copy) => (copy.events[0].body = copy.events[0].body.replace("rejected", "accepted")),
      (copy) => (copy.events[0].signatures = []),
      (copy) => copy.events[0].index--,
      (copy) => copy.events[2].proof.pop(),
      (copy) => (copy.events[1] = foreign.events[1]),
      (copy) => (copy.checkpoint = foreign.checkpoint),
      (copy) => (copy.events = []),
    ]) {
      const copy = structuredClone(made);
      tamper(copy);
      expect((await verifyReceipt(JSON.stringify(copy))).ok, String(tamper)).toBe(false);
    }
  });
});
