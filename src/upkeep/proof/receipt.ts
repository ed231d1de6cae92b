import * as z from "zod";
import { formats } from "../../base/formats.ts";
import { checkRecorded, decisionMade } from "../../review/events.ts";
import { eventsOf } from "../../store/views/events.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { lookUpEvent } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { signCheckpoint } from "./checkpoint.ts";

/** It holds events, and so hashes, but no content: it is safe to hand to anyone. */
export const receiptFile = z.object({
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
    return { receipt: formats.receipt.current, checkpoint, events };
  },
});
