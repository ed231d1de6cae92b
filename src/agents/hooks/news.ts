import type * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { isUndecided } from "../../review/settle.ts";
import { invoke } from "../../store/workspace/operation.ts";
import type { Caller } from "../../store/workspace/workspace.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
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

function describe(title: string, { id, status, items, more }: Feedback): string {
  const standing = isUndecided(status)
    ? "is still open"
    : `stands as ${status.replaceAll("_", " ")}`;
  return [
    `Countersign: your proposal ${shortId(id)}, ${JSON.stringify(title)}, ${standing}.`,
    ...items.map(describeItem),
    ...(more ? [`There is more: call \`wait\` with proposal ${shortId(id)}.`] : []),
  ].join("\n");
}

function describeItem(item: FeedbackItem): string {
  const { actor, body } = item;
  if (item.type === "decision")
    return `- ${actor} decided: ${item.value.replaceAll("_", " ")}${quoted(body)}`;
  if (item.type === "question") return `- ${actor} asks (${shortId(item.id)}):${quoted(body)}`;
  if (item.type === "answer")
    return `- You asked:${quoted(item.question)}\n  ${actor} answers:${quoted(body)}`;
  const { path, lines } = item.current ?? item;
  const place = [path, lines && `line ${lines.start}`].filter(Boolean).join(", ");
  return [
    `- ${item.type === "comment" ? "Comment" : "Corrected comment"} ${shortId(item.id)} by ${actor}${place && ` on ${JSON.stringify(place)}`}:${quoted(body)}`,
    item.quote && `  It is about:${quoted(item.quote)}`,
    item.thread.length > 0 && `  It replies to:${quoted(item.thread.at(-1)?.body)}`,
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
