import * as z from "zod";
import { textRef } from "../../../store/ledger/content.ts";
import { defineEvent } from "../../../store/workspace/feature.ts";

/** Evidence of what other instances said. Their subjects never become records here. */
export const answerKept = defineEvent({
  type: "federation.kept",
  payload: z.object({ answer: textRef }),
  noun: () => "federated answer",
  headline: async () => "Kept the answer of another instance",
});
