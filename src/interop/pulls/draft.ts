import * as z from "zod";
import type { DecisionValue } from "../../review/events.ts";
import { placeOf } from "../../review/lines.ts";
import type { ProposalDetail } from "../../review/schema.ts";
import { isAcceptance } from "../../review/settle.ts";

/** Words a person's comments and decision as a GitHub review. It is pure. */

type Comment = ProposalDetail["comments"][number];
type Decision = ProposalDetail["decisions"][number];

export const draftReview = z.object({
  event: z.enum(["APPROVE", "REQUEST_CHANGES", "COMMENT"]),
  body: z.string(),
  comments: z.array(
    z.object({
      commentId: z.string(),
      path: z.string(),
      side: z.enum(["LEFT", "RIGHT"]),
      lines: z.object({ start: z.int(), end: z.int() }),
      body: z.string(),
    }),
  ),
  carries: z.array(z.string()).describe("The comments and decisions that it holds"),
});
export type Draft = z.output<typeof draftReview>;

const VERDICTS: Record<DecisionValue, string> = {
  accepted: "Accepted.",
  accepted_with_follow_up: "Accepted, with more work to follow.",
  needs_changes: "Changes requested.",
  needs_clarification: "Clarification requested.",
  rejected: "Rejected.",
};

interface Situation {
  actor: string;
  published: ReadonlySet<string>;
  /** GitHub's own diff of each file. */
  patches: ReadonlyMap<string, string>;
  /** GitHub takes only comments from a pull request's author. */
  isAuthor: boolean;
}

/** Nothing, if all that the actor said has been published. */
export function draftOf(proposal: ProposalDetail, situation: Situation): Draft | undefined {
  const { actor, published, patches, isAuthor } = situation;
  const isNew = ({ id }: { id: string }) => !published.has(id);
  const inForce = proposal.decisions.filter(
    (each) => each.actor === actor && each.revisionId === proposal.placedIn && !each.replaced,
  );
  const decisions = inForce.filter(isNew);
  const comments = proposal.comments.filter(
    (each) => each.actor === actor && isNew(each) && (each.replyTo || !each.resolved),
  );
  const carries = [...decisions, ...comments].map(({ id }) => id);
  if (carries.length === 0) return undefined;

  const onLines: Draft["comments"] = [];
  const paragraphs = decisions.flatMap(({ value, body }) => [VERDICTS[value], body ?? []].flat());
  for (const comment of comments) {
    const thread = proposal.comments.find(({ id }) => id === comment.replyTo);
    const { current, side } = thread ?? comment;
    const { path, lines } = current ?? {};
    // A review cannot hold a reply, so one stands beside its thread and quotes it.
    const words = thread ? `${quoted(thread.body)}\n\n${comment.body}` : comment.body;
    const gitHubSide = side === "before" ? "LEFT" : "RIGHT";
    if (path && lines && isInDiff(patches.get(path) ?? "", gitHubSide, lines)) {
      const body = joined(words, fenced(comment.suggestion, "suggestion"));
      onLines.push({ commentId: comment.id, path, side: gitHubSide, lines, body });
    } else {
      const suggestion = comment.suggestion !== null && `Suggested:\n${fenced(comment.suggestion)}`;
      paragraphs.push(
        joined(headingOf(thread ?? comment), fenced(comment.quote), words, suggestion),
      );
    }
  }
  const event = decisions.length === 0 || isAuthor ? "COMMENT" : eventOf(inForce);
  return { event, body: joined(...paragraphs), comments: onLines, carries };
}

/** Of decisions in several tracks, the most cautious counts. */
function eventOf(decisions: Decision[]): Draft["event"] {
  const values = decisions.map(({ value }) => value);
  if (values.includes("needs_changes") || values.includes("rejected")) return "REQUEST_CHANGES";
  return values.every(isAcceptance) ? "APPROVE" : "COMMENT";
}

/** GitHub refuses the whole review over one comment whose lines are not in one hunk. */
function isInDiff(patch: string, side: "LEFT" | "RIGHT", lines: { start: number; end: number }) {
  return [...patch.matchAll(/^@@ -(\S+) \+(\S+) @@/gm)].some(([, left = "", right = ""]) => {
    const [first = 0, count = 1] = (side === "LEFT" ? left : right).split(",").map(Number);
    return first <= lines.start && lines.end < first + count;
  });
}

function headingOf({ current, outdated, side, ...written }: Comment) {
  const { path, lines } = current ?? written;
  const when = outdated ? ", in an earlier push" : side === "before" ? ", before the change" : "";
  return path && `On \`${placeOf({ path, lines })}\`${when}:`;
}

function fenced(text: string | null, language = "") {
  if (text === null) return null;
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/([^\n])$/, "$1\n")}${fence}`;
}

function quoted(text: string): string {
  return text
    .split("\n", 5)
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");
}

function joined(...paragraphs: (string | false | null)[]): string {
  return paragraphs.filter(Boolean).join("\n\n");
}
