import * as z from "zod";
import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { limits, requireSize } from "../base/limits.ts";
import type { Database } from "../store/views/view.ts";
import { act } from "../store/workspace/action.ts";
import { idInput, messageInput } from "../store/workspace/fields.ts";
import { lookUpEvent } from "../store/workspace/lookup.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Action, EventType } from "../store/workspace/workspace.ts";
import { anchorAt } from "./anchor.ts";
import {
  type Comment,
  clarificationGiven,
  commentAdded,
  commentCorrected,
  commentResolved,
  side,
} from "./events.ts";
import { findTarget, type Target } from "./load.ts";
import { trackInput } from "./schema.ts";
import { type Review, unclarified, unreplaced } from "./settle.ts";
import { amendmentsOf } from "./threads.ts";

const suggestionInput = z.string().refine((text) => {
  requireSize("The suggestion", Buffer.byteLength(text), limits.commentBytes);
  return true;
});

export const commentInput = z.object({
  proposal: idInput.describe("A proposal, for its latest revision, or one revision"),
  message: messageInput.describe("The text, in Markdown"),
  path: z.string().min(1).optional().describe("The file"),
  line: z.int().positive().optional(),
  endLine: z.int().positive().optional(),
  side: side.optional().describe("Whether lines count in the text before the change, or after it"),
  suggestion: suggestionInput.optional().describe("Text to replace the lines; empty deletes them"),
  track: trackInput.describe("The lane of review, such as security"),
  replyTo: idInput.optional(),
});

export const reviewComments = z
  .array(
    commentInput
      .omit({ proposal: true })
      .extend({ revision: idInput.optional().describe("Another revision of the same proposal") })
      .strict(),
  )
  .max(limits.pageItems);

const commented = z.object({ commentId: z.string(), proposalId: z.string() });

export const comment = defineOperation({
  name: "comment",
  summary: "Comment on a revision, a file or a range of lines, or reply to a comment",
  access: "write",
  answersFromEvents: true,
  redactsItself: true,
  input: commentInput,
  output: commented,
  async run(call, input) {
    const { id, subject } = await act(call, async (action) => {
      const target = await findTarget(call.workspace, input.proposal);
      const added = await commentOn(action, target, input);
      noteClarification(action, target.review, added);
      return added;
    });
    return { commentId: id, proposalId: subject };
  },
});

export const correctComment = defineOperation({
  name: "comment.correct",
  summary: "Supersede the wording of your own comment",
  access: "write",
  input: z.object({
    comment: idInput,
    message: messageInput.describe("The new text, in Markdown"),
  }),
  output: commented,
  async run(call, input) {
    const { payload, subject } = await act(call, (action) => {
      const { db } = call.workspace;
      const { id, subject, actor } = lookUpEvent(db, input.comment, commentAdded);
      if (actor !== call.actor) {
        fail(
          "NOT_AUTHOR",
          `Only ${actor} can correct comment ${shortId(id)}.`,
          "Reply to it instead.",
        );
      }
      action.guard(subject);
      const supersedes = latestOn(db, subject, commentCorrected, id);
      return action.record(commentCorrected, subject, {
        comment: id,
        body: action.text(input.message),
        supersedes,
      });
    });
    return { commentId: payload.comment, proposalId: subject };
  },
});

export const resolveComment = defineOperation({
  name: "comment.resolve",
  summary: "Resolve a comment's thread, or reopen it",
  access: "write",
  input: z.object({ comment: idInput, resolved: z.boolean().default(true) }),
  output: commented.extend({ resolved: z.boolean() }),
  async run(call, { comment, resolved }) {
    const { payload, subject } = await act(call, (action) => {
      const { db } = call.workspace;
      const { id, subject } = threadOf(db, comment);
      action.guard(subject);
      const supersedes = latestOn(db, subject, commentResolved, id);
      return action.record(commentResolved, subject, { comment: id, resolved, supersedes });
    });
    return { commentId: payload.comment, proposalId: subject, resolved };
  },
});

/** The comments of one review, on `revisionId` unless they name another revision. */
export async function addComments(
  action: Action,
  revisionId: string,
  comments: z.output<typeof reviewComments>,
): Promise<Comment[]> {
  if (comments.length === 0) return [];
  const { review } = await findTarget(action.workspace, revisionId);
  const batch = action.newSubject();
  const added: Comment[] = [];
  for (const { revision = revisionId, ...input } of comments) {
    const each = await addComment(action, { ...input, proposal: revision }, batch);
    if (each.subject !== review.id) {
      fail(
        "INVALID_INPUT",
        `${shortId(revision)} is no revision of ${shortId(review.id)}.`,
        "Nothing was stored. A review holds comments on one proposal.",
      );
    }
    added.push(each);
  }
  return added;
}

export async function addComment(
  action: Action,
  input: z.output<typeof commentInput>,
  batch?: string,
): Promise<Comment> {
  return commentOn(action, await findTarget(action.workspace, input.proposal), input, batch);
}

async function commentOn(
  action: Action,
  { db, review, revision }: Target,
  input: z.output<typeof commentInput>,
  batch?: string,
): Promise<Comment> {
  const thread = input.replyTo ? threadOf(db, input.replyTo) : undefined;
  if (thread && (thread.subject !== review.id || input.path || input.line)) {
    fail(
      "INVALID_INPUT",
      "A reply takes its proposal, file and lines from its thread.",
      `Leave those out: countersign reply ${shortId(thread.id)} -m "…"`,
    );
  }
  const anchor = await anchorAt(action, revision, input);
  const { suggestion } = input;
  if (suggestion !== undefined && !(anchor?.lines && anchor.side === "after")) {
    fail(
      "INVALID_INPUT",
      "A suggestion replaces lines of the proposed text, and this comment is not on any.",
      "Name the lines (--line), counted after the change.",
    );
  }
  return action.record(commentAdded, review.id, {
    revision: revision.id,
    body: action.text(input.message),
    track: input.track ?? thread?.payload.track,
    replyTo: thread?.id,
    anchor,
    suggestion: suggestion === undefined ? undefined : action.text(suggestion),
    batch,
  });
}

function noteClarification(action: Action, review: Review, { id, subject, actor }: Comment): void {
  const asked = unclarified(review).filter((decision) => decision.actor !== actor);
  if (asked.length === 0 || !review.revisions.some((revision) => revision.actor === actor)) return;
  action.record(clarificationGiven, subject, {
    decisions: asked.map((each) => each.id),
    comment: id,
  });
}

function threadOf(db: Database, id: string): Comment {
  const found = lookUpEvent(db, id, commentAdded);
  return found.payload.replyTo ? lookUpEvent(db, found.payload.replyTo, commentAdded) : found;
}

/** The ids of a comment's corrections or resolutions that nothing supersedes. */
function latestOn<Payload extends { comment: string; supersedes: string[] }>(
  db: Database,
  proposalId: string,
  type: EventType<Payload>,
  commentId: string,
): string[] {
  const own = amendmentsOf(db, proposalId, type, [commentId]).get(commentId) ?? [];
  return unreplaced(own, ({ payload }) => payload.supersedes).map(({ id }) => id);
}
