import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import type { Revision } from "../../review/events.ts";
import { describeProposed, findContinued, recordRevision } from "../../review/propose.ts";
import { requireAuthor } from "../../review/revise.ts";
import { proposed } from "../../review/schema.ts";
import { ifThere } from "../../review/texts.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput, messageInput, titleInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Call } from "../../store/workspace/workspace.ts";
import { warnOfCredentials } from "../../trust/secrets/credentials.ts";
import { forkOf, isAncestor } from "./bases.ts";
import { capture, sayLeftOut } from "./capture.ts";
import type { Selection } from "./changes.ts";
import { hasOtherDrafts } from "./drafts.ts";
import { readFileList, storeFileList } from "./file-list.ts";
import { changeOf } from "./files.ts";
import { codeKind } from "./kind.ts";
import { isSpentIn } from "./landing/spent.ts";
import { listPaths } from "./paths.ts";
import { withoutRenames } from "./raw-diff.ts";
import { argument, type CodeChange, codeChange, type FileChange, fileChange } from "./schema.ts";
import { describeWork } from "./title.ts";
import { findWorktree, pathFromRoot } from "./worktree.ts";

const named = argument.min(1, "must not be empty");

const proposeInput = z.object({
  title: titleInput.optional(),
  description: messageInput.optional().describe("What and why, in Markdown"),
  base: named.optional().describe("Everything since the work left this commit or branch"),
  staged: z.boolean().default(false).describe("The index instead of the working tree"),
  range: named.optional().describe("Commits instead of the working tree: a..b or a...b"),
  paths: z.array(named).default([]).describe("Only these files and folders"),
  revises: idInput.optional().describe("The proposal that this is the next revision of"),
  new: z.boolean().default(false).describe("Start a proposal even where one could be revised"),
  evidence: z.array(idInput).default([]).describe("Events that the change rests on"),
});

export const propose = defineOperation({
  name: "propose",
  summary: "Propose a git change for review, or revise your unfinished proposal",
  access: "write",
  local: true,
  input: proposeInput,
  output: proposed.extend({ baseCommit: codeChange.shape.baseCommit, files: z.array(fileChange) }),
  run: (call, input) => proposeChange(call, input),
});

type Input = z.output<typeof proposeInput>;

/** `found` takes the place of the changes that the input would select. */
export async function proposeChange(call: Call, input: Input, found?: Selection["found"]) {
  if (input.range && (input.staged || input.base)) {
    fail("INVALID_INPUT", "A range names both of its ends.", "Drop --staged and --base.");
  }
  const outcome = await act(call, (action) => recordChange(action, input, found));
  const change = changeOf(outcome);
  const files = await readFileList(call.workspace.ledger, change.files);
  await warnOfCredentials(call, files);
  return {
    ...(await describeProposed(call.workspace, outcome)),
    baseCommit: change.baseCommit,
    files,
  };
}

/** As a part of a larger write. `pullRequest` says in words which one the range is. */
export async function recordChange(
  action: Action,
  input: Input & { pullRequest?: string },
  found?: Selection["found"],
) {
  const { range, revises } = input;
  const worktree = await findWorktree(action.call.cwd);
  const paths = await Promise.all(input.paths.map((path) => pathFromRoot(worktree, path)));
  const lane = [worktree.root, worktree.branch ?? "", range ?? ""];
  const continues = (latest: Revision) => touches(action, latest, paths);
  const part = paths.length > 0 ? { name: paths.toSorted(), continues } : undefined;
  const continuation = { ...input, kind: codeKind.name, lane, part };

  const continued = await findContinued(action.call, continuation);
  if (continued && revises) requireAuthor(action, continued);
  const last = continued && changeOf(continued.latest);
  const earlier = last && {
    base: last.baseCommit,
    head: last.headCommit,
    changes: await changesOf(action, last),
  };
  const agent = /^agent:(.+)/.exec(action.call.actor)?.[1];
  const captured = await capture(
    worktree,
    { ...input, paths, earlier, agent, found },
    action.bytes,
  );
  const { base, head, files, objectId, drafts, leftOut = [], unrelated = [] } = captured;
  if (leftOut.length > 0) action.call.report(sayLeftOut(leftOut));
  if (unrelated.length > 0) {
    const way = earlier?.base ? ` To take that in, add --base ${shortId(earlier.base)}.` : "";
    action.call.report(
      `Left out as other work on ${worktree.branch}: ${listPaths(unrelated)}.${way}`,
    );
  }

  // `HEAD~..HEAD` after a further commit is the next change, not a revision of the last.
  const movedOn =
    range && !revises && earlier?.head && base && (await isAncestor(worktree, earlier.head, base));
  const hadDrafts = (last?.drafts && (await action.workspace.ledger.text(last.drafts))) ?? "";
  const work = await describeWork(worktree, captured, range);
  const list = storeFileList(files, action.tree);
  return recordRevision(action, {
    ...continuation,
    new: input.new || Boolean(movedOn),
    objectId,
    rebased: earlier && (earlier.base !== base || hadDrafts !== drafts),
    isSpent: async (accepted) =>
      (await hasOtherDrafts(action.workspace.ledger, changeOf(accepted), drafts)) ||
      isSpentIn(action.workspace, worktree, accepted, head),
    change: {
      files: list,
      baseCommit: base,
      headCommit: head,
      forkCommit: await forkOf(worktree, base),
      drafts: drafts ? action.text(drafts) : undefined,
      staged: input.staged || undefined,
      pullRequest: input.pullRequest ? true : undefined,
    } satisfies CodeChange,
    size: sizeOf(files),
    fallbackTitle: work.title,
    origin: input.pullRequest ?? work.origin,
  });
}

/** Paths that a proposal has no file under are other work, which must not supersede it. */
async function touches(action: Action, revision: Revision, paths: string[]): Promise<boolean> {
  const own = (await changesOf(action, changeOf(revision))) ?? [];
  return own.some(({ path }) =>
    paths.some((named) => named === "." || `${path}/`.startsWith(`${named}/`)),
  );
}

async function changesOf({ workspace }: Action, { files }: CodeChange) {
  const listed = await ifThere(readFileList(workspace.ledger, files));
  return listed && withoutRenames(listed);
}

export function sizeOf(files: readonly FileChange[]) {
  const total = (lines: "additions" | "deletions") =>
    files.reduce((sum, file) => sum + file[lines], 0);
  return { files: files.length, additions: total("additions"), deletions: total("deletions") };
}
