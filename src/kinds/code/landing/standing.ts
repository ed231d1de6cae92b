import * as z from "zod";
import { unless } from "../../../base/errors.ts";
import { findTarget, loadReview } from "../../../review/load.ts";
import { isAcceptance, type Review } from "../../../review/settle.ts";
import { idInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import { type Standing, standing } from "../../../store/workspace/standing.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { findOverlaps } from "../overlaps.ts";
import { stackOf } from "../stack.ts";
import { findWorktree } from "../worktree.ts";
import { NO_HISTORY, withHistory } from "./history.ts";
import { destinations, readProposal, survey } from "./landed.ts";
import { isSpentIn } from "./spent.ts";
import { findUnlanded } from "./unlanded.ts";

export const showStanding = defineOperation({
  name: "code.standing",
  summary: "Say whether a proposal has landed, what it rests on, and which others touch its lines",
  access: "read",
  input: z.object({ proposal: idInput }),
  output: standing,
  run: async (call, { proposal }) => standingOf(call, proposal),
});

export async function standingOf(call: Call, proposalId: string): Promise<Standing> {
  const { workspace } = call;
  const { db, review } = await findTarget(workspace, proposalId);
  const members = stackOf(db, review).flatMap((id) => loadReview(db, id) ?? []);
  const stack = members.map(async ({ id, latest }) => ({
    id,
    title: await workspace.ledger.text(latest.payload.title),
  }));
  const place = isAcceptance(review.status)
    ? await unless(NO_HISTORY, placeOf(call, review))
    : null;
  const overlaps = place?.landed ? undefined : await findOverlaps(workspace, [review.id]);
  return {
    landed: place?.landed ?? null,
    spent: place?.spent || undefined,
    landsOn: place?.landsOn ?? null,
    stack: await Promise.all(stack),
    overlaps: overlaps?.get(review.id) ?? [],
  };
}

async function placeOf({ workspace, cwd }: Call, { id }: Review) {
  const worktree = await findWorktree(cwd);
  const each = await readProposal(workspace, id);
  if (!each) return undefined;
  return withHistory(worktree, async (history) => {
    const { branch, head } = worktree;
    const tips = await destinations(worktree, history);
    const found = await survey(workspace, { history, head, tips, quick: true }, [each]);
    const landed = await found.landed(each);
    const commit = (await found.committed(each)) ?? null;
    const spent = await unless(NO_HISTORY, found.isSpent(each));
    return { landed, spent, landsOn: landed || !branch ? null : { branch, commit } };
  });
}

export async function isSpentHere({ workspace, cwd }: Call, revisionId: string): Promise<boolean> {
  const { revision } = await findTarget(workspace, revisionId);
  const spent = findWorktree(cwd).then((worktree) => isSpentIn(workspace, worktree, revision));
  return (await unless(NO_HISTORY, spent)) ?? false;
}

/** Outside a repository, there is nowhere to land. */
export async function toLand({ workspace, cwd }: Call) {
  const worktree = await unless(["NOT_A_REPOSITORY"], findWorktree(cwd));
  if (!worktree) return { ids: [], branch: null };
  const ids = await withHistory(worktree, async (history) =>
    findUnlanded(workspace, { history, tips: await destinations(worktree, history), quick: true }),
  );
  return { ids, branch: worktree.branch };
}
