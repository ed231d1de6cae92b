import * as z from "zod";
import { unless } from "../../../base/errors.ts";
import { findTarget, loadReview } from "../../../review/load.ts";
import { isAcceptance, type Review } from "../../../review/settle.ts";
import { idInput } from "../../../store/workspace/fields.ts";
import { type LandingStatus, landingStatus } from "../../../store/workspace/landing-status.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { findOverlaps } from "../overlaps.ts";
import { stackOf } from "../stack.ts";
import { findWorktree } from "../worktree.ts";
import { NO_HISTORY, withHistory } from "./history.ts";
import { destinations, readProposal } from "./landed.ts";
import { objectionsTo } from "./objections.ts";
import { progressOf } from "./progress.ts";
import { isSpentIn } from "./spent.ts";
import { findUnlanded } from "./unlanded.ts";

export const codeStatus = defineOperation({
  name: "code.status",
  summary: "Say whether a proposal has landed, what it rests on, and which others touch its lines",
  access: "read",
  input: z.object({ proposal: idInput }),
  output: landingStatus,
  run: async (call, { proposal }) => statusOf(call, proposal),
});

export async function statusOf(call: Call, proposalId: string): Promise<LandingStatus> {
  const { workspace } = call;
  const { db, review } = await findTarget(workspace, proposalId);
  const members = stackOf(db, review).flatMap((id) => loadReview(db, id) ?? []);
  const stack = members.map(async ({ id, latest }) => ({
    id,
    title: await workspace.ledger.text(latest.payload.title),
  }));
  const landing = isAcceptance(review.status)
    ? await unless(NO_HISTORY, landingOf(call, review))
    : null;
  const overlaps = landing?.landed ? undefined : await findOverlaps(workspace, [review.id]);
  return {
    landed: landing?.landed ?? null,
    spent: landing?.spent || undefined,
    objections: landing?.objections ?? [],
    landsOn: landing?.landsOn ?? null,
    stack: await Promise.all(stack),
    overlaps: overlaps?.get(review.id) ?? [],
  };
}

async function landingOf({ workspace, cwd }: Call, { id }: Review) {
  const worktree = await findWorktree(cwd);
  const each = await readProposal(workspace, id);
  if (!each) return undefined;
  const { landed, committed = null, spent } = await progressOf(workspace, worktree, each);
  const against = (await unless(NO_HISTORY, objectionsTo(workspace, worktree, each))) ?? [];
  const objections = against.map(async ({ id, actor, occurredAt, subject, payload }) => ({
    id,
    actor,
    occurredAt,
    value: payload.value,
    reason: (await workspace.ledger.text(payload.body)) ?? null,
    proposalId: subject,
    revisionId: payload.revision,
  }));
  const { branch } = worktree;
  return {
    landed,
    spent: spent || against.length > 0,
    objections: await Promise.all(objections),
    landsOn: landed || !branch ? null : { branch, commit: committed },
  };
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
    findUnlanded(workspace, { history, tips: await destinations(worktree), quick: true }),
  );
  return { ids, branch: worktree.branch };
}
