import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder, testData } from "../../../test/support/folders.js";
import { openTestStore } from "../../../test/support/store.js";
import { didOf } from "../../store/ledger/did-key.ts";
import {
  eventMessage,
  eventSetHashOf,
  eventVerifies,
  objectIdOf,
  recordHashOf,
  revisionIdOf,
} from "./signature.ts";

const at = (...path) => join(testData, "pointbreak", ...path);
const read = (...path) => JSON.parse(readFileSync(at(...path), "utf8"));

describe.skipIf(!testData)("Pointbreak's own fixtures", () => {
  test("identities come out as it pinned them", () => {
    const expected = read("identity/expected.json");
    const files = read("identity/object-identity-v1.json").files.map(({ path, rows, ...file }) => ({
      ...file,
      new_path: path,
      hunks: [{ rows }],
    }));
    expect(objectIdOf(files)).toBe(expected["object-identity-v1.json"]);
    expect(revisionIdOf(read("identity/revision-identity-v1.json"))).toBe(
      expected["revision-identity-v1.json"],
    );
    expect(eventSetHashOf(read("identity/event-set-v1.json").events)).toBe(
      expected["event-set-v1.json"],
    );
    const event = read("event-signatures/friendly-valid-event.json");
    expect(recordHashOf(event)).toBe(read("identity/baseline.json").eventRecordHash);
    expect(`${eventMessage(event)}\n`).toBe(
      readFileSync(at("event-signatures/pae-v1.bytes"), "utf8"),
    );
  });

  test("a signature verifies only where it does for Pointbreak", () => {
    for (const [file, { status }] of Object.entries(read("event-signatures/expected.json").files)) {
      expect(eventVerifies(read("event-signatures", file)), file).toBe(
        /^valid|untrusted/.test(status),
      );
    }
    const valid = read("event-signatures/friendly-valid-event.json");
    for (const { name, file, event, didKey } of read("event-signatures/negative-crypto-cases.json")
      .cases) {
      const given = event ?? (file ? read("event-signatures", file) : { ...valid, signer: didKey });
      expect(eventVerifies(given), name).toBe(false);
    }
  });

  test("the signature that fits any message under the neutral point is refused", () => {
    const neutral = Buffer.alloc(32).fill(1, 0, 1);
    const sig = Buffer.concat([neutral, Buffer.alloc(32)]).toString("base64");
    const event = read("event-signatures/friendly-valid-event.json");
    expect(eventVerifies(event, didOf(neutral), { ...event.signature, sig })).toBe(false);
  });

  test("a pack may be laid out anew, but its manifest shows another writer", async () => {
    const folder = scratchFolder();
    cpSync(at("checkout-refactor"), folder, { recursive: true });
    const { person } = await openTestStore();
    const importWith = (text) => {
      rmSync(join(folder, "events.json"));
      writeFileSync(join(folder, "events.json"), text);
      return person("import", { folder });
    };
    const text = JSON.stringify(read("checkout-refactor/events.json"), null, "\t").replaceAll(
      "\n",
      "\r\n",
    );
    await expect(importWith(text.replace("actor:agent:", "actor:git-name:"))).rejects.toThrow(
      "manifest.json",
    );
    expect(await importWith(text)).toMatchObject({ sourceEvents: 13 });
  });

  test.each([
    ["checkout-refactor", "."],
    ["legacy-note-store", "store"],
    ["change-ready-store", "store"],
  ])("%s gives its figures, and then nothing new", async (name, folder) => {
    const expected = read(name, "expected.json");
    const { person } = await openTestStore(scratchFolder());
    const warnings = [];
    const first = await person(
      "import",
      { folder: at(name, folder) },
      { report: (line) => warnings.push(line) },
    );
    expect(first).toMatchObject({
      sourceEvents: expected.eventCount,
      validSignatures: expected.signaturesVerified,
      sourceEventSetHash: expected.eventSetHash,
      countByType: expected.countByType,
      signers: expected.signers,
      currentAssessments: expected.currentAssessments,
      openInputRequests: expected.openInputRequests,
      controlRecords: expected.controlRecords?.length ?? 0,
      unknownTypes: 0,
      unplaced: 0,
      existing: 0,
      problems: [],
    });
    expect(warnings).toEqual([]);
    expect(first.proposals).toHaveLength(expected.objectArtifacts.length);
    const again = await person("import", { folder: at(name, folder) });
    expect(again).toMatchObject({ created: 0, existing: first.created });
    expect(await person("verify")).toMatchObject({ ok: true });
  });
});
