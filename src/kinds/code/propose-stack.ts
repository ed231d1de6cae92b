import { basename } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { shortId } from "../../base/ids.ts";
import { proposalWithdrawn } from "../../review/events.ts";
import { findTarget } from "../../review/load.ts";
import { describeProposed, recordRevision } from "../../review/propose.ts";
import { proposed } from "../../review/schema.ts";
import { isAcceptance, isFinished, type Review } from "../../review/settle.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { act } from "../../store/workspace/action.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Call } from "../../store/workspace/workspace.ts";
import { warnOfCredentials } from "../../trust/secrets/credentials.ts";
import { findCommit, forkOf, forkPoint, namedBase } from "./bases.ts";
import { capture } from "./capture.ts";
import { storeFileList } from "./file-list.ts";
import { codeKind } from "./kind.ts";
import { withHistory } from "./landing/history.ts";
import { propose, sizeOf } from "./propose.ts";
import { planStack, type StackedCommit } from "./restack.ts";
import type { CodeChange } from "./schema.ts";
import { currentOrders, stackOrdered } from "./stack.ts";
import { fitTitle } from "./title.ts";
import { findWorktree, type Worktree } from "./worktree.ts";

export const proposeStack = defineOperation({
  name: "propose.stack",
  summary: "Propose each commit of the branch by itself, resting on the one before",
  access: "write",
  local: true,
  input: propose.input.pick({ base: true }),
  output: z.object({
    proposals: z
      .array(proposed.extend({ restsOn: z.string().nullable().describe("The proposal below it") }))
      .describe("From the bottom up"),
  }),
  async run(call, { base }) {
    const { workspace } = call;
    const worktree = await findWorktree(call.cwd);
    const stackId = hashJson(["stack", call.actor, worktree.root, worktree.branch ?? ""]);
    const ends = await endsOf(worktree, base);
    let recorded: LedgerEvent[] = [];
    await act(call, async (action) => {
      recorded = [];
      const order = await recordStack(action, { worktree, stackId, ...ends }, recorded);
      return recorded[0] ?? order;
    });

    const ids = currentOrders(workspace.db, stackId).at(-1)?.payload.proposals ?? [];
    const proposals = ids.map(async (id, index) => {
      const { revision } = await findTarget(workspace, id);
      const reused = !recorded.some((event) => event.id === revision.id);
      const described = await describeProposed(workspace, { ...revision, reused });
      return { ...described, restsOn: ids[index - 1] ?? null };
    });
    return { proposals: await Promise.all(proposals) };
  },
});

/** The input of `propose --stack`, from all that a door takes for `propose`. */
export function stackInput({ base, ...others }: { base?: string }) {
  const [given] = Object.entries(others).find(([, value]) => [value].flat().some(Boolean)) ?? [];
  if (given === undefined) return { base };
  return fail(
    "INVALID_INPUT",
    `A stack takes its changes and its words from the commits, so it takes no "${given}".`,
    "Leave that out. Only base can be given.",
  );
}

interface Branch {
  worktree: Worktree;
  stackId: string;
  base: string;
  head: string;
}

async function endsOf(worktree: Worktree, named?: string) {
  const { head } = worktree;
  const base = named
    ? await namedBase(worktree, named)
    : ((await forkPoint(worktree)) ?? (await findCommit(worktree, "@{upstream}")));
  if (base && head && base !== head) return { base, head };
  return fail(
    "NOTHING_TO_PROPOSE",
    "This branch has no commits of its own.",
    "Commit each step on a feature branch, or name where the stack starts with --base <ref>.",
  );
}

async function recordStack(action: Action, branch: Branch, recorded: LedgerEvent[]) {
  const { call, workspace } = action;
  const { worktree, stackId } = branch;
  action.guard(stackId);
  const orders = currentOrders(workspace.db, stackId);
  const earlier = [...new Set(orders.flatMap(({ payload }) => payload.proposals))];
  const { below, commits, dropped } = await withHistory(worktree, (history) =>
    planStack(workspace, { ...branch, history }, earlier),
  );

  const proposals = [...below];
  for (const commit of commits) {
    const kept = commit.isSame ? commit.continues?.revision : undefined;
    const revision = kept ?? (await recordCommit(action, branch, commit));
    if (revision.id !== commit.continues?.revision.id) recorded.push(revision);
    proposals.push(revision.subject);
  }
  for (const { review } of dropped) {
    action.guard(review.id);
    if (!isFinished(review.status)) {
      const revisions = review.heads.map(({ id }) => id);
      const body = action.text("Its commit left the stack.");
      recorded.push(action.record(proposalWithdrawn, review.id, { revisions, body }));
    }
    sayDropped(call, review);
  }

  const [last, rival] = orders;
  if (last && !rival && last.payload.proposals.join() === proposals.join()) return last;
  return action.record(stackOrdered, stackId, {
    proposals,
    supersedes: orders.map(({ id }) => id),
  });
}

function sayDropped({ report }: Call, { id, status }: Review): void {
  const fate = isAcceptance(status)
    ? "is still accepted, so it lands unless a person rejects it"
    : `is ${status === "rejected" ? status : "withdrawn"}`;
  report(`${shortId(id)} has no commit in the stack, and ${fate}.`);
}

async function recordCommit(action: Action, { worktree, stackId }: Branch, commit: StackedCommit) {
  const { id, parent, title, description, continues } = commit;
  const range = `${parent}..${id}`;
  const { files, objectId } = await capture(worktree, { range, paths: [] }, action.bytes);
  await warnOfCredentials(action.call, files);
  const fallbackTitle = fitTitle(title) || shortId(id);
  return recordRevision(action, {
    kind: codeKind.name,
    ...(continues ? { revises: continues.review.id } : { new: true }),
    lane: [worktree.root, worktree.branch ?? "", stackId],
    title: fallbackTitle,
    fallbackTitle,
    description: description || undefined,
    objectId,
    change: {
      files: storeFileList(files, action.tree),
      baseCommit: parent,
      headCommit: id,
      forkCommit: await forkOf(worktree, parent),
      stack: stackId,
    } satisfies CodeChange,
    size: sizeOf(files),
    origin: `${worktree.branch ?? "detached HEAD"} in ${basename(worktree.root)}`,
  });
}
