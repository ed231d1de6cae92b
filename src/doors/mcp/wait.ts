import * as z from "zod";
import { feedback } from "../../agents/feedback.ts";
import { resumeConversation } from "../../agents/hooks/conversation.ts";
import { findKind } from "../../store/workspace/feature.ts";
import { idInput } from "../../store/workspace/fields.ts";
import type { Steps } from "../../store/workspace/workspace.ts";
import { invokeForModel } from "../../trust/secrets/redaction.ts";
import { bounded } from "./result.ts";
import { defineTool } from "./tool.ts";

/** The least patient clients give up on a call after 60 seconds. */
const LONGEST_WAIT_SECONDS = 45;

export const waitTool = defineTool({
  name: "wait",
  description:
    "Wait for feedback on a proposal: comments, answers, the decision. Each is given once. If it is still open, call again.",
  operations: [feedback],
  input: z.object({
    proposal: idInput,
    after: feedback.input.shape.after,
    timeout: z.number().min(0).optional().describe(`Seconds, ${LONGEST_WAIT_SECONDS} at most`),
  }),
  async run(caller, { timeout = LONGEST_WAIT_SECONDS, ...input }) {
    const seconds = Math.min(timeout, LONGEST_WAIT_SECONDS);
    const result = await invokeForModel(feedback, caller, { ...input, timeout: seconds });
    await resumeConversation(caller, input.proposal);
    const items = result.items.map(withoutDefaults);
    const openQuestions = result.openQuestions || undefined;
    const kind = await findKind(caller.workspace, result.kind);
    return bounded({ ...result, items, openQuestions, next: nextStep(result, kind?.steps) });
  },
});

type Feedback = z.output<typeof feedback.output>;

function withoutDefaults(item: Feedback["items"][number]): object {
  const isOwnTrack = "track" in item && item.track === item.actor;
  return { ...item, ...(isOwnTrack && { track: null }), wordings: null };
}

function nextStep(result: Feedback, steps?: Steps): string {
  const { status, spent, items, openQuestions, cursor, more } = result;
  const again = `call wait again with after ${cursor}`;
  const revise = `${steps?.reviseTool ?? "the tool that proposed it"} with revises`;
  if (more) return `There is more feedback: ${again} before you act.`;
  if (spent)
    return "It has landed and been undone, or the same change was refused. To make this change again, propose it anew.";
  if (items.length === 0 && status.startsWith("needs_"))
    return `Nothing is new. To hear the earlier feedback, wait with after 0; to revise, call ${revise}.`;
  if (status === "rejected") return "Rejected. Do not propose this again; tell your person.";
  if (status === "withdrawn") return "Withdrawn. There is nothing more to wait for.";
  if (status === "needs_changes")
    return `Make the changes, answer each comment (comment with replyTo), then call ${revise}.`;
  if (status === "needs_clarification")
    return `Explain with comment, which returns it to the inbox, and ${again}.`;
  if (status === "accepted" || status === "accepted_with_follow_up") {
    const rest = openQuestions > 0 ? ` A question is still open: for its answer, ${again}.` : "";
    const commit = steps?.onceAccepted ? ` ${steps.onceAccepted}` : "";
    return `Accepted.${commit}${status === "accepted" ? "" : " Propose the follow-up anew."}${rest}`;
  }
  if (items.some(({ type }) => type === "answer"))
    return `Still open. If the answer changes your work, call ${revise}; else ${again}.`;
  if (items.length > 0)
    return `Still open, and being read. Reply if asked, revise only after the decision, and ${again}.`;
  return `Still open: ${again}. Your person reviews it with \`countersign open\`.`;
}
