import { fail } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { GITHUB, messageIn, send } from "../../sources/github/api.ts";
import type { Request } from "../../sources/service.ts";
import type { Draft } from "./draft.ts";
import type { PostedReview, Pull } from "./github.ts";
import { hasMark, markedIn, withMark } from "./mark.ts";

const MOST_STEPS = 8;

export function digestOf(pull: Pull, draft: Draft): string {
  return hashJson([pull.html_url, pull.head.sha, draft]);
}

/**
 * Posts a review once, though GitHub has no idempotency key. It does allow an account only one
 * pending review, and submits that only once. So the review is made pending, and is submitted only
 * if a fresh listing shows no submitted copy. Each request is then safe to repeat or to lose.
 */
export async function postOnce(pull: Pull, viewer: string, draft: Draft): Promise<PostedReview> {
  const digest = digestOf(pull, draft);
  const body = withMark(draft.body, [digest, ...draft.carries]);
  const isThis = (review: PostedReview) => markedIn(review.body, [digest]).length > 0;
  let refused: { step: string; reason: string } | undefined;

  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const own = (await pull.reviews()).filter(({ user }) => user === viewer);
    const pending = own.find(({ state }) => state === "PENDING");
    const posted = own.find(
      (review) => review.state !== "PENDING" && markedIn(review.body, draft.carries).length > 0,
    );
    if (posted && !(pending && isThis(pending))) return isThis(posted) ? posted : outdated();

    let request: Request;
    if (pending) {
      await requireUntouched(pull, pending);
      const url = `${pull.reviewsUrl}/${pending.id}`;
      request =
        isThis(pending) && !posted
          ? { method: "POST", url: `${url}/events`, data: { event: draft.event, body } }
          : { method: "DELETE", url };
    } else {
      const data = { commit_id: pull.head.sha, body, comments: draft.comments.map(lineComment) };
      request = { method: "POST", url: pull.reviewsUrl, data };
    }
    // A refusal may only mean that an earlier copy got through, which the listing would have shown.
    const step = `${request.method} ${request.url}`;
    if (refused?.step === step) break;
    const answer = await send(pull.connection, request);
    refused = answer.status < 400 ? undefined : { step, reason: messageIn(answer) };
  }
  return fail(
    "SOURCE_REFUSED",
    `${GITHUB} did not take the review: ${refused?.reason ?? "it is not listed there"}`,
    "Check that the token may write pull requests. Publishing again never posts it twice.",
  );
}

export function outdated(): never {
  return fail(
    "STALE_REVISION",
    "The review has changed since it was shown.",
    "This one was not posted. Run `countersign publish` again to see what is left.",
  );
}

/** What the person began on GitHub is neither sent unseen nor deleted. */
async function requireUntouched(pull: Pull, pending: PostedReview): Promise<void> {
  const parts = [pending, ...(await pull.commentsOf(pending))];
  if (parts.every(({ body }) => hasMark(body))) return;
  fail(
    "SOURCE_REFUSED",
    `You have an unfinished review of ${pull.name} on ${GITHUB}, which allows only one.`,
    `Submit or discard it at ${pull.html_url}/files, then publish again.`,
  );
}

function lineComment({ commentId, path, side, lines, body }: Draft["comments"][number]) {
  const range = lines.start < lines.end && { start_line: lines.start, start_side: side };
  return { path, side, line: lines.end, ...range, body: withMark(body, [commentId]) };
}
