import type * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { isUndecided } from "../../review/settle.ts";
import { invoke } from "../../store/workspace/operation.ts";
import type { Caller } from "../../store/workspace/workspace.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { named } from "../context/quoting.ts";
import { inWords } from "../context/sections.ts";
import { feedback } from "../feedback.ts";
import { type FeedbackItem, saidAfter } from "../feedback-items.ts";
import { ownProposals } from "./conversation.ts";

/** Clients cut a hook's text at about 10,000 characters. What is past this waits for next time. */
const MOST_CHARACTERS = 6_000;

type Feedback = z.output<typeof feedback.output>;

/** What was said on the conversation's proposals that it has not heard. It is given once. */
export async function takeNews(caller: Caller, first?: string): Promise<string> {
  const { db, ledger } = caller.workspace;
  await db.refresh();
  const reviews = await ownProposals(caller);
  reviews.sort((one, other) => Number(other.id === first) - Number(one.id === first));
  const parts: string[] = [];
  for (const { id, latest } of reviews) {
    if (parts.join().length > MOST_CHARACTERS) break;
    if (saidAfter(db, id, caller.actor, 0, 1).length === 0) continue;
    const heard = await invoke(feedback, caller, { proposal: id, timeout: 0 });
    if (heard.items.length === 0) continue;
    const title = await forModel(caller.workspace, await ledger.text(latest.payload.title));
    parts.push(describe(title, heard));
  }
  return parts.join("\n\n");
}

function describe(title: string, { id, kind, status, items, more }: Feedback): string {
  const standing = isUndecided(status) ? "still open" : inWords(status);
  // The heading has the verdict, so a decision is listed only for its reason.
  const told = items.filter((item) => item.type !== "decision" || (item.body && !item.replaced));
  return [
    `Countersign: your proposal ${shortId(id)}, ${JSON.stringify(title)}: ${standing}.`,
    ...told.map(describeItem),
    more ? `For the rest, call \`wait\` on ${shortId(id)}.` : kind === "code" && nextStep(status),
  ]
    .filter(Boolean)
    .join("\n");
}

/** What is left to do about a change to code. */
export function nextStep(status: Feedback["status"]): string | undefined {
  const answer = "answer each comment (`comment` with `replyTo`)";
  if (status === "needs_changes")
    return `Make the changes and ${answer}. They are proposed when your turn ends.`;
  if (status === "rejected") return "Do not propose it again.";
  return status === "needs_clarification" ? `Explain it, and ${answer}.` : undefined;
}

function describeItem(item: FeedbackItem): string {
  const { actor, body } = item;
  if (item.type === "decision") return `- ${actor}, ${inWords(item.value)}:${quoted(body)}`;
  if (item.type === "question") return `- ${actor} asks (${shortId(item.id)}):${quoted(body)}`;
  if (item.type === "answer")
    return `- You asked:${quoted(item.question)}\n  ${actor} answers:${quoted(body)}`;
  const { path, lines } = item.current ?? item;
  const place = [path && named(path), lines && `line ${lines.start}`].filter(Boolean).join(" ");
  return [
    `- ${actor}, ${item.type === "comment" ? "comment" : "corrected comment"} ${shortId(item.id)}${place && ` on ${place}`}:${quoted(body)}`,
    item.quote && `  About:${quoted(item.quote)}`,
    item.thread.length > 0 && `  In reply to:${quoted(item.thread.at(-1)?.body)}`,
    item.suggestion !== null &&
      (item.suggestion ? `  Suggested text:${quoted(item.suggestion)}` : "  Suggested: delete it."),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Every line is marked, so that one person's text cannot pass for another's decision. */
function quoted(text: string | null | undefined): string {
  return text ? `\n${text.trimEnd().replace(/^/gm, "  > ")}` : "";
}
