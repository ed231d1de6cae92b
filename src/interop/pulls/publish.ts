import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { findTarget } from "../../review/load.ts";
import { describeProposal } from "../../review/proposal.ts";
import { GITHUB } from "../../sources/github/api.ts";
import { refuseToken, tokenOf } from "../../sources/service.ts";
import { eventsOf } from "../../store/views/events.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { requireNoSecrets } from "../../trust/secrets/guard.ts";
import { connect, parseAddress } from "./address.ts";
import { draftOf, draftReview } from "./draft.ts";
import { pullFetched, reviewPublished } from "./events.ts";
import { type PostedReview, readPull, readViewer } from "./github.ts";
import { markedIn } from "./mark.ts";
import { digestOf, outdated, postOnce } from "./post.ts";

export const previewReview = defineOperation({
  name: "pull.preview",
  summary: "Show the review that publishing would post",
  access: "person",
  local: true,
  input: z.object({ proposal: idInput }),
  output: z.object({
    pull: z.string(),
    login: z.string().describe("The account that it is posted as"),
    review: draftReview.extend({ digest: z.string() }).nullable(),
  }),
  async run(call, { proposal }) {
    const { pull, viewer, draft } = await prepare(call, proposal);
    const review = draft ? { ...draft, digest: digestOf(pull, draft) } : null;
    return { pull: pull.name, login: viewer, review };
  },
});

export const publishReview = defineOperation({
  name: "pull.publish",
  summary: "Post your comments and decision to the pull request, as one review",
  access: "person",
  local: true,
  input: z.object({
    proposal: idInput,
    digest: z.string().optional().describe("Refuse unless it is the review that was previewed"),
  }),
  output: z.object({
    proposalId: z.string(),
    posted: z.boolean().describe("False if there was nothing left to post"),
    url: z.string().nullable().describe("Your latest published review"),
  }),
  async run(call, { proposal, digest }) {
    const { proposalId, ids, pull, viewer, draft, earlier } = await prepare(call, proposal);
    if (draft && digest !== undefined && digest !== digestOf(pull, draft)) outdated();
    const reviews = draft ? [...earlier, await postOnce(pull, viewer, draft)] : earlier;
    // An earlier run may have ended between posting and recording.
    for (const review of reviews) await record(call, proposalId, review, ids);
    return { proposalId, posted: Boolean(draft), url: reviews.at(-1)?.html_url ?? null };
  },
});

async function prepare(call: Call, id: string) {
  const { workspace, actor } = call;
  const { db, review } = await findTarget(workspace, id);
  const fetched =
    eventsOf(db, review.id, pullFetched).at(-1)?.payload ??
    fail(
      "INVALID_INPUT",
      `${shortId(review.id)} is not a pull request.`,
      "`countersign review --pr <number>` opens one.",
    );
  const proposal = await describeProposal(workspace, review);
  const ids = [...proposal.decisions, ...proposal.comments].map((each) => each.id);
  const recorded = eventsOf(db, review.id, reviewPublished).flatMap(
    ({ payload }) => payload.carries,
  );
  const address = parseAddress(await workspace.ledger.text(fetched.url));
  const connection = connect(call, address);
  if (!tokenOf(connection)) refuseToken(GITHUB, connection);

  workspace.db.release();
  const viewer = await readViewer(connection);
  const pull = await readPull(call, address);
  const earlier = (await pull.reviews()).filter(
    ({ user, state, body }) =>
      user === viewer && state !== "PENDING" && markedIn(body, ids).length > 0,
  );
  const draft = draftOf(proposal, {
    actor,
    published: new Set([...recorded, ...earlier.flatMap(({ body }) => markedIn(body, ids))]),
    patches: new Map((await pull.files()).map(({ filename, patch }) => [filename, patch])),
    isAuthor: viewer === pull.user,
  });
  if (draft) {
    // GitHub would count an approval for commits that were never read.
    if (fetched.head !== pull.head.sha || fetched.revision !== review.latest.id) {
      fail(
        "STALE_REVISION",
        `${pull.name} has moved on from what you reviewed.`,
        `Nothing was posted, and your comments are kept. Run \`countersign review --pr ${pull.html_url}\` first.`,
      );
    }
    const text = [draft.body, ...draft.comments.map(({ body }) => body)].join("\n");
    await requireNoSecrets(workspace, "The review", { texts: [{ name: "review", text }] });
  }
  return { proposalId: review.id, ids, pull, viewer, draft, earlier };
}

function record(call: Call, proposalId: string, posted: PostedReview, ids: string[]) {
  return act(
    call,
    (action) => {
      action.guard(proposalId);
      const known = eventsOf(call.workspace.db, proposalId, reviewPublished);
      return (
        known.find(({ payload }) => payload.review === posted.id) ??
        action.record(reviewPublished, proposalId, {
          review: posted.id,
          url: action.text(posted.html_url),
          carries: markedIn(posted.body, ids),
        })
      );
    },
    `review ${posted.id}`,
  );
}
