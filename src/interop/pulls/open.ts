import * as z from "zod";
import { git } from "../../base/git.ts";
import { hashJson } from "../../base/hash.ts";
import { findCommit } from "../../kinds/code/bases.ts";
import { propose, recordChange } from "../../kinds/code/propose.ts";
import { fitTitle } from "../../kinds/code/title.ts";
import { findWorktree, inFolder, type Worktree } from "../../kinds/code/worktree.ts";
import { describeProposed } from "../../review/propose.ts";
import { proposed } from "../../review/schema.ts";
import { eventsOf } from "../../store/views/events.ts";
import { act } from "../../store/workspace/action.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { findPull } from "./address.ts";
import { pullFetched } from "./events.ts";
import { type Pull, readPull } from "./github.ts";
import { copyRemarks, readRemarks } from "./threads.ts";

/** A login goes into text and not into the actor, so that it can be erased. */
const ACTOR = "source:github";

export const openPull = defineOperation({
  name: "pull.open",
  summary: "Take a GitHub pull request as a proposal, or its new push as the next revision",
  access: "write",
  local: true,
  input: z.object({ pull: z.string().trim().min(1).describe("Its number, or its URL") }),
  output: proposed.extend({ url: z.string() }),
  async run(caller, input) {
    const worktree = await findWorktree(caller.cwd);
    const address = await findPull(worktree.root, input.pull);
    caller.workspace.db.release();
    const pull = await readPull(caller, address);
    const remarks = await readRemarks(pull);
    await fetchCommits(worktree, address.remote, [pull.base.sha, pull.head.sha]);

    const call = { ...caller, actor: ACTOR };
    const key = hashJson([address.host, pull.id]);
    const outcome = await act(call, (action) => recordPush(action, pull, key));
    // A comment is placed in a stored revision, so the threads take a second write.
    await act(call, (action) => copyRemarks(action, outcome.subject, remarks), "threads");
    return { ...(await describeProposed(call.workspace, outcome)), url: pull.html_url };
  },
});

/** It writes objects alone: no ref, file or index of the user's changes. */
async function fetchCommits(worktree: Worktree, remote: string, commits: string[]): Promise<void> {
  const found = await Promise.all(commits.map((commit) => findCommit(worktree, commit)));
  const missing = commits.filter((_, index) => !found[index]);
  if (missing.length === 0) return;
  const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
  await git(["fetch", ...flags, "--", remote, ...missing], inFolder(worktree.root));
}

async function recordPush(action: Action, pull: Pull, key: string) {
  action.guard(key);
  const sql = "SELECT subject FROM events WHERE type = ? AND payload ->> 'key' = ? AND counts";
  const { db } = action.workspace;
  const revises = db.get<{ subject: string }>(sql, pullFetched.type, key)?.subject;
  const revision = await recordChange(action, {
    ...propose.input.parse({}),
    range: `${pull.base.sha}...${pull.head.sha}`,
    title: fitTitle(pull.title.trim() || pull.name),
    description: pull.body.trim() || undefined,
    pullRequest: `${pull.name} by ${pull.user}`,
    revises,
    new: !revises,
  });
  const last = eventsOf(db, revision.subject, pullFetched).at(-1)?.payload;
  const head = pull.head.sha;
  if (last?.revision !== revision.id || last.head !== head) {
    const url = action.text(pull.html_url);
    action.record(pullFetched, revision.subject, {
      url,
      key,
      revision: revision.id,
      head,
      copies: [],
    });
  }
  return revision;
}
