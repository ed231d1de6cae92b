import { placeOf } from "../../review/lines.ts";
import { command, type Session, wrongUsage } from "../../store/workspace/command.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { openPull } from "./open.ts";
import { previewReview, publishReview } from "./publish.ts";

const EVENTS = { APPROVE: "Approve", REQUEST_CHANGES: "Request changes on", COMMENT: "Comment on" };

export default [
  command("publish <proposal>", publishReview, {
    example: "3f9a",
    notes: "It shows the review and asks first. However often it runs, nothing is posted twice.",
    omit: ["digest"],
    async run(session, { proposal }) {
      const preview = await session.run(previewReview, { proposal });
      if (preview.review) await session.confirm(renderPreview(preview), "Post this review?");
      return session.run(publishReview, { proposal, digest: preview.review?.digest ?? "" });
    },
    print: ({ posted, url }) => [
      posted ? `Posted your review: ${url}` : "You have no comment or decision left to publish.",
      !posted && url && `Your last review is at ${url}`,
    ],
  }),
];

/** For `review --pr`. `others` are its flags that choose or describe a change. */
export function openFrom(session: Session, pull: string, others: object) {
  if (Object.values(others).flat().some(Boolean)) {
    wrongUsage("A pull request brings its own change and title, so --pr goes without those flags.");
  }
  return session.run(openPull, { pull });
}

function renderPreview({ pull, login, review }: ResultOf<typeof previewReview>): string[] {
  if (!review) return [];
  const indented = (text: string) => `${text.replace(/^/gm, "    ")}\n`;
  return [
    `${EVENTS[review.event]} ${pull}, as ${login}:\n`,
    ...(review.body ? [indented(review.body)] : []),
    ...review.comments.flatMap((comment) => [
      `  ${placeOf(comment)}${comment.side === "LEFT" ? ", before the change" : ""}`,
      indented(comment.body),
    ]),
  ];
}
