import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { keepJson } from "../../kinds/records/save.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { act } from "../../store/workspace/action.ts";
import type { EventOf } from "../../store/workspace/feature.ts";
import { idInput, messageInput, titleInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { agentActivated, contextGiven, responseCaptured } from "./events.ts";
import {
  type Activation,
  type CapturedResponse,
  type ContextPackage,
  capturedResponse,
} from "./schema.ts";
import { findStored, recordOnce } from "./stored.ts";

type Terms = Pick<
  CapturedResponse,
  "id" | "package_id" | "activation_id" | "consumer_ref" | "created_at" | "response_text"
>;

export const respond = defineOperation({
  name: "context.respond",
  summary: "Keep an agent's response to a package as evidence; it changes no state",
  access: "write",
  input: z.object({
    package: idInput,
    activation: idInput.optional().describe("The activation that it answers"),
    message: messageInput.describe("The response"),
    consumer: titleInput.optional().describe("Who responded; by default, the caller"),
  }),
  output: z.object({ responseId: z.string(), response: capturedResponse }),
  async run(call, input) {
    const outcome = await act(call, (action) =>
      recordResponse(action, {
        id: action.newSubject(),
        package_id: input.package,
        activation_id: input.activation,
        consumer_ref: input.consumer ?? call.actor,
        created_at: new Date().toISOString(),
        response_text: input.message,
      }),
    );
    const response = await readResponse(call.workspace.ledger, outcome);
    return { responseId: response.id, response };
  },
});

export async function recordResponse(action: Action, { response_text, ...terms }: Terms) {
  const { db, ledger } = action.workspace;
  const packaged = findStored(db, contextGiven, terms.package_id);
  const given = await ledger.json<ContextPackage>(packaged.payload.record);
  const activated = terms.activation_id
    ? findStored(db, agentActivated, terms.activation_id)
    : undefined;
  const asked = activated && (await ledger.json<Activation>(activated.payload.record));
  if (asked && asked.package_id !== given.id) {
    fail(
      "INVALID_INPUT",
      `Activation ${shortId(asked.id)} is of package ${shortId(asked.package_id)}, not ${shortId(given.id)}.`,
      "Name that package, or leave the activation out.",
    );
  }
  const refs = [
    asked?.id ?? [],
    given.id,
    given.evidence_context.evidence_refs,
    given.freshness.watermark_refs,
  ];
  const value: Omit<CapturedResponse, "response_text"> = {
    ...terms,
    package_id: given.id,
    activation_id: asked?.id,
    evidence_refs: [...new Set(refs.flat())],
    status: "captured",
    extraction_status: "not_extracted",
    proposed_effect_refs: [],
  };
  return recordOnce(action, responseCaptured, value.id, {
    text: action.text(response_text),
    record: keepJson(action, value),
    package: packaged.id,
    activation: activated?.id,
    madeFrom: [packaged.payload.record],
  });
}

export async function readResponse(
  ledger: Ledger,
  { payload }: EventOf<typeof responseCaptured>,
): Promise<CapturedResponse> {
  const value = await ledger.json<CapturedResponse>(payload.record);
  return { ...value, response_text: await ledger.text(payload.text) };
}
