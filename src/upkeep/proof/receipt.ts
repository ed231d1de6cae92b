import * as z from "zod";
import { fail, messageOf } from "../../base/errors.ts";
import { formats, newerFormat } from "../../base/formats.ts";
import { shortId } from "../../base/ids.ts";
import { checkRecorded, decisionMade, revisionProposed } from "../../review/events.ts";
import { fromEntry, isReadable } from "../../store/ledger/event.ts";
import { rootFrom } from "../../store/ledger/merkle.ts";
import { isPasskey } from "../../store/ledger/passkey.ts";
import { checkSignatures } from "../../store/ledger/signature.ts";
import { eventsOf } from "../../store/views/events.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { parseInput } from "../../store/workspace/input.ts";
import { lookUpEvent } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { EventType } from "../../store/workspace/workspace.ts";
import { leafOf, parseCheckpoint, signCheckpoint } from "./checkpoint.ts";

/** It holds events, and so hashes, but no content: it is safe to hand to anyone. */
const receiptFile = z.object({
  receipt: z.int().describe("The format's version"),
  checkpoint: z.string(),
  events: z
    .array(
      z.object({
        id: z.string(),
        body: z.string(),
        signatures: z.array(z.string()),
        index: z.int(),
        proof: z.array(z.base64()),
      }),
    )
    .describe("The decision, its revision, then the checks on that"),
});

export const receipt = defineOperation({
  name: "receipt",
  summary: "Make a small proof of one decision, which anyone can verify with no store",
  access: "read",
  local: true,
  input: z.object({ decision: idInput }),
  output: receiptFile,
  async run(call, input) {
    const { db, ledger } = call.workspace;
    const { id, subject, payload } = lookUpEvent(db, input.decision, decisionMade);
    const checks = eventsOf(db, subject, checkRecorded).filter(
      (check) => check.payload.revision === payload.revision,
    );
    const ids = [id, payload.revision, ...checks.map((check) => check.id)];

    const proofs = new Map(ids.map((each): [string, Buffer[]] => [each, []]));
    const { checkpoint } = await signCheckpoint(call, proofs);
    const entries = await Promise.all(ids.map((each) => ledger.log.findById(each)));
    const events = entries
      .filter((entry) => entry !== undefined)
      .map((entry) => ({
        id: entry.id,
        body: entry.body,
        signatures: [...entry.signatures],
        index: entry.position - 1,
        proof: (proofs.get(entry.id) ?? []).map((node) => node.toString("base64")),
      }));
    // Format 1 knows no passkeys, and is enough for a receipt without one.
    const hasPasskey = events.some(({ signatures }) => signatures.some(isPasskey));
    return { receipt: hasPasskey ? formats.receipt.current : 1, checkpoint, events };
  },
});

type Proven = z.output<typeof receiptFile>["events"][number];

/** Needs no store. It says which keys signed; whose they are is for the reader to know. */
export async function verifyReceipt(text: string) {
  const { checkpoint, events } = parseReceipt(text);
  const { size, root, signers } = parseCheckpoint(checkpoint);
  const problems = signers.length > 0 ? [] : ["The checkpoint's signature does not verify."];

  async function read<Payload>(proven: Proven | undefined, expected: EventType<Payload>) {
    const { type, payload: schema } = expected;
    const event =
      proven && fromEntry({ ...proven, key: "", position: proven.index + 1, recordedAt: "" });
    const payload =
      event && isReadable(event) && event.type === type && schema.safeParse(event.payload).data;
    if (!payload) return void problems.push(`A ${type} event is missing or malformed.`);

    const proof = proven.proof.map((node) => Buffer.from(node, "base64"));
    if (rootFrom(leafOf(proven), proven.index, size, proof)?.toString("base64") !== root) {
      problems.push(`Event ${shortId(event.id)} is not in the checkpointed log.`);
    }
    const signatures = (await checkSignatures(event)).filter(({ verifies }) => verifies);
    const keys = signatures.map(({ signer }) => signer);
    if (keys.length === 0)
      problems.push(`Event ${shortId(event.id)} has no signature that verifies.`);
    const project = signatures.find((each) => each.project)?.project;
    return {
      ...payload,
      id: event.id,
      actor: event.actor,
      // The time that was signed, which another copy of the event may not share.
      occurredAt: signatures.find((each) => each.occurredAt)?.occurredAt ?? event.occurredAt,
      signers: keys,
      ...(project && { project }),
    };
  }

  const decision = await read(events[0], decisionMade);
  const revision = await read(events[1], revisionProposed);
  const reading = events.slice(2).map((proven) => read(proven, checkRecorded));
  const checks = (await Promise.all(reading)).filter((check) => check !== undefined);
  if ([decision, ...checks].some((each) => each?.revision !== revision?.id)) {
    problems.push("Its events are not all about the same revision.");
  }
  const ok = problems.length === 0;
  return { ok, problems, decision, revision, checks, checkpoint: { size, root, signers } };
}

function parseReceipt(text: string) {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    fail(
      "INVALID_INPUT",
      `The receipt is not JSON: ${messageOf(error)}`,
      "Give the file that `countersign receipt` wrote.",
    );
  }
  const version = parseInput(z.looseObject({ receipt: z.int() }), json).receipt;
  if (version > formats.receipt.current) throw newerFormat("receipt", version, "The receipt");
  return parseInput(receiptFile.loose(), json);
}
