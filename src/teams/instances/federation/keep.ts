import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { keepJson } from "../../../kinds/records/save.ts";
import { textRef } from "../../../store/ledger/content.ts";
import { act, firstOutcome } from "../../../store/workspace/action.ts";
import { defineEvent } from "../../../store/workspace/feature.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { nameIn } from "../refs.ts";
import { type Asked, ask, asked, askInput } from "./ask.ts";

/** Evidence of what other instances said. Their subjects never become records here. */
export const answerKept = defineEvent({
  type: "federation.kept",
  payload: z.object({ answer: textRef }),
  noun: () => "federated answer",
  headline: async () => "Kept the answer of another instance",
});

export const keepAnswer = defineOperation({
  name: "federation.keep",
  summary: "Ask other instances and keep the answer as evidence, if both sides' packs allow it",
  access: "write",
  input: askInput,
  output: asked.extend({ eventId: z.string() }),
  async run(call, input) {
    const { id, payload } =
      (await firstOutcome<z.output<typeof answerKept.payload>>(call)) ??
      (await keep(call, await ask(call, input)));
    const kept = await call.workspace.ledger.json<Asked>(payload.answer);
    return { ...kept, eventId: id };
  },
});

function keep(call: Call, { answers, ...rest }: Asked) {
  if (answers.length === 0) {
    const why = rest.gaps.map(({ message }) => message).join(" ");
    fail("REMOTE_UNAVAILABLE", `There is no answer to keep: ${why}`, "Nothing was stored.");
  }
  const barred = answers.find(({ may_keep }) => !may_keep);
  if (barred) {
    fail(
      "FORBIDDEN",
      `The answer of ${nameIn(barred.instance_ref)} may be read, but not kept.`,
      "Nothing was stored. Both its pack and yours must allow copies (--allow-copies).",
    );
  }
  // A copy of a note would outlive the note's erasure.
  const unannotated = answers.map((answer) => ({
    ...answer,
    summaries: answer.summaries.map(({ note: _, ...summary }) => summary),
  }));
  return act(call, async (action) =>
    action.record(answerKept, action.newSubject(), {
      answer: keepJson(action, { ...rest, answers: unannotated }),
    }),
  );
}
