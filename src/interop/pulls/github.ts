import * as z from "zod";
import { GITHUB, get, listAll, repositoryUrl } from "../../sources/github/api.ts";
import type { Connection } from "../../sources/module.ts";
import { parseReply, serviceText, serviceTime } from "../../sources/service.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { type Address, connect } from "./address.ts";

/** What is read of a pull request through GitHub's REST API. */

const account = z.object({ login: z.string() });
// A deleted account is null.
const user = account.nullable().transform((found) => found?.login ?? "ghost");
const commit = z.object({ sha: z.string().regex(/^[\da-f]{40,64}$/) });
const line = z.int().positive().nullish();
const side = z.enum(["LEFT", "RIGHT"]).nullish();
const written = z.object({ id: z.int(), user, body: serviceText, html_url: z.string() });

const pullRequest = written.extend({
  number: z.int(),
  title: serviceText,
  head: commit,
  base: commit.extend({ repo: z.object({ full_name: z.string().regex(/^[\w-]+\/[\w.-]+$/) }) }),
});

const comment = written.extend({ created_at: serviceTime });

const lineComment = comment.extend({
  path: z.string(),
  in_reply_to_id: z.int().optional(),
  subject_type: z.string().optional(),
  commit_id: z.string(),
  original_commit_id: z.string(),
  side,
  start_side: side,
  line,
  start_line: line,
  original_line: line,
  original_start_line: line,
});
export type LineComment = z.output<typeof lineComment>;

const review = written.extend({ state: z.string(), submitted_at: serviceTime.nullish() });
export type PostedReview = z.output<typeof review>;

const file = z.object({ filename: z.string(), patch: z.string().default("") });

export type Pull = Awaited<ReturnType<typeof readPull>>;

export async function readPull(call: Call, address: Address) {
  const path = `/pulls/${address.number}`;
  const asked = connect(call, address);
  const { data } = await get(asked, repositoryUrl(asked, path));
  const pull = parseReply(GITHUB, pullRequest, data);
  // A former name is redirected, and a redirect would turn a POST into a GET.
  const connection = { ...asked, place: pull.base.repo.full_name };
  return {
    ...pull,
    connection,
    name: `${connection.place}#${pull.number}`,
    reviewsUrl: repositoryUrl(connection, `${path}/reviews`),
    files: () => listAll(connection, file, `${path}/files`),
    reviews: () => listAll(connection, review, `${path}/reviews`),
    lineComments: () => listAll(connection, lineComment, `${path}/comments`),
    conversation: () => listAll(connection, comment, `/issues/${pull.number}/comments`),
    commentsOf: ({ id }: PostedReview) =>
      listAll(connection, written, `${path}/reviews/${id}/comments`),
  };
}

/** The login of the token's owner. */
export async function readViewer(connection: Connection): Promise<string> {
  const { data } = await get(connection, `${connection.options.url}/user`);
  return parseReply(GITHUB, account, data).login;
}
