import * as z from "zod";
import { shortId } from "../base/ids.ts";
import { limits } from "../base/limits.ts";
import { act } from "../store/workspace/action.ts";
import { idInput, messageInput, refusal } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import { proposalWithdrawn, type Withdrawal } from "./events.ts";
import { findTarget, type Target } from "./load.ts";
import { isFinished } from "./settle.ts";

export const withdrawEach = defineOperation({
  name: "withdraw.each",
  summary: "Withdraw several proposals, each only while the revision that was listed is its head",
  access: "person",
  input: z.object({
    revisions: z.array(idInput).min(1).max(limits.pageItems),
    message: messageInput.optional(),
  }),
  output: z.object({
    results: z.array(z.object({ revision: z.string(), error: refusal.nullable() })),
  }),
  async run(call, { revisions, message }) {
    const read = (id: string) => findTarget(call.workspace, id);
    await act<unknown>(call, async (action) => {
      const targets = await Promise.all(revisions.map(read));
      const recorded = new Map<string, Withdrawal>();
      for (const { review, revision } of targets) {
        action.guard(review.id);
        if (isFinished(review.status) || !review.heads.includes(revision)) continue;
        if (recorded.has(review.id)) continue;
        const heads = review.heads.map(({ id }) => id);
        const body = message ? action.text(message) : undefined;
        recorded.set(
          review.id,
          action.record(proposalWithdrawn, review.id, { revisions: heads, body }),
        );
      }
      // With nothing to record, any event that already stands will do.
      return [...recorded.values()][0] ?? (await read(revisions[0] ?? "")).revision;
    });
    const results = revisions.map(async (id) => ({ revision: id, error: whyKept(await read(id)) }));
    return { results: await Promise.all(results) };
  },
});

function whyKept({ review, revision }: Target): z.output<typeof refusal> | null {
  if (review.status === "withdrawn") return null;
  if (isFinished(review.status)) {
    const message = `${shortId(review.id)} is ${review.status.replaceAll("_", " ")}.`;
    return { code: "ALREADY_DECIDED", message, hint: "Only a new decision can replace that." };
  }
  const message = `Revision ${shortId(revision.id)} has been superseded.`;
  return { code: "STALE_REVISION", message, hint: "Read the new revision first." };
}
