import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import { asOnlyWorker, LEASE_MS, pause } from "../../../runners/lease.ts";
import { runnerNamed } from "../../../runners/settings.ts";
import { readCursor, writeCursor } from "../../../store/log/cursors.ts";
import type { Lease } from "../../../store/log/port.ts";
import { excerpt } from "../../../store/views/full-text.ts";
import { idInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import { positions } from "../../../store/workspace/watch.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { isReviewed, type Queued, queuedAfter } from "../commit/queue.ts";
import { findTrigger, triggerOfEvent } from "../commit/triggers.ts";
import { requireCurrent } from "../read.ts";
import { maySend, type Reviewed, type Reviewer, reviewed, reviewOne } from "./review-one.ts";

const PAGE = 100;
const MOST_FAILURES_IN_A_ROW = 3;
const FIRST_PAUSE_MS = 250;

export const OUTCOME_WORDS: Record<Reviewed["status"], string> = {
  pending_approval: "proposed",
  accepted: "accepted by a policy",
  partial: "accepted in part",
  no_op: "no change",
  rejected: "refused",
  failed: "failed",
};

const passReport = z.object({
  reviews: z.array(reviewed),
  withheld: z
    .record(z.string(), z.int())
    .describe("By source, the triggers that no policy lets this remote runner have"),
  gaveUp: z.boolean().describe("The runner failed too often in a row"),
});
export type PassReport = z.output<typeof passReport>;

export const REVIEW_LEASE = "state.review";

export const review = defineOperation({
  name: "state.review",
  summary: "Send the triggers that wait to a runner, and commit what it answers",
  access: "write",
  role: "reviewer",
  input: z.object({
    runner: z
      .string()
      .optional()
      .describe("Who reviews; by default the fixture runner, which is no model"),
    persona: idInput.optional().describe("Review as this persona"),
    trigger: idInput.optional().describe("Only this one, even if it was reviewed before"),
    limit: z.int().positive().optional().describe("Stop after this many"),
    watch: z.boolean().default(false).describe("Go on as a worker, until stopped"),
  }),
  output: passReport,
  async run(call, { trigger, limit, watch, ...input }) {
    const runner = await runnerNamed(input.runner);
    const persona = input.persona
      ? await requireCurrent(call.workspace, "persona", input.persona)
      : undefined;
    const reviewer = { call, runner, persona: persona?.value };
    const report: PassReport = { reviews: [], withheld: Object.create(null), gaveUp: false };
    if (trigger) report.reviews.push(await reviewNamed(reviewer, trigger));
    else
      await asOnlyReviewer(call, watch, (lease) =>
        reviewQueue(reviewer, lease, report, { limit, watch }),
      );
    return report;
  },
});

/** One reviewer at a time works through a store's triggers. With `standBy`, it waits for the lease. */
async function asOnlyReviewer(call: Call, standBy: boolean, work: (lease: Lease) => Promise<void>) {
  const tookTurn = () =>
    asOnlyWorker(call.workspace, REVIEW_LEASE, (lease) => work(lease).then(() => true));
  if (await tookTurn()) return;
  if (!standBy) {
    fail(
      "REVIEW_RUNNING",
      "Another process is reviewing this store's triggers.",
      `Leave them to it. If it has crashed, try again in ${LEASE_MS / 1000} s.`,
    );
  }
  call.report("Another process is reviewing; standing by.");
  do await pause(LEASE_MS / 5, call.signal);
  while (!call.signal.aborted && !(await tookTurn()));
}

async function reviewNamed(reviewer: Reviewer, id: string) {
  const { call, runner } = reviewer;
  const stored = await findTrigger(call.workspace, id);
  if (await maySend(call.workspace, runner, stored.source))
    return reviewOne(reviewer, stored, false);
  return fail(
    "REFUSED_BY_POLICY",
    `${runner.name} is remote, and no policy lets it have triggers from ${stored.source}.`,
    `A person can allow it: countersign policy set <id> --send ${runner.name}=${stored.source}`,
  );
}

/**
 * One reviewer's pass over the queue. Its cursor marks how far this runner has tried, so triggers
 * that failed or were withheld get one more try at each start, after the new ones, and no more.
 */
async function reviewQueue(
  reviewer: Reviewer,
  lease: Lease,
  report: PassReport,
  { limit = Infinity, watch }: { limit?: number; watch: boolean },
) {
  const { call, runner } = reviewer;
  const { workspace, signal } = call;
  const byFixture = runner.kind === "fixture";
  const cursorName = `state.review:${runner.name}`;
  const resumedAt = (await readCursor<number>(workspace.ledger.log, cursorName)) ?? 0;
  let cursor = resumedAt;
  let failures = 0;
  const isOver = () => report.gaveUp || report.reviews.length >= limit || signal.aborted;

  async function sweep(from: number, to = Infinity): Promise<void> {
    for (let after = from; ; ) {
      await workspace.db.refresh();
      const page = await queuedAfter(workspace, after, PAGE, byFixture);
      if (page.length === 0) return;
      for (const queued of page) {
        if (isOver() || queued.position > to) return;
        after = queued.position;
        cursor = Math.max(cursor, after);
        await take(queued);
      }
    }
  }

  async function take({ eventId, held }: Queued): Promise<void> {
    await workspace.db.refresh();
    if (held || (await isReviewed(workspace, eventId, byFixture))) return;
    const stored = await triggerOfEvent(workspace, eventId);
    if (!stored) return;
    if (!(await maySend(workspace, runner, stored.source))) {
      report.withheld[stored.source] = (report.withheld[stored.source] ?? 0) + 1;
      return;
    }
    if (failures > 0) await pause(FIRST_PAUSE_MS * 2 ** failures, signal);
    // Moved before the run, so that a reviewer who has lost the lease sends nothing more.
    await writeCursor(workspace.ledger.log, cursorName, cursor, lease);

    const result = await reviewOne(reviewer, stored, true);
    report.reviews.push(result);
    const proposal = result.proposalId ? ` (${shortId(result.proposalId)})` : "";
    const outcome = `${OUTCOME_WORDS[result.status]}${proposal}: ${excerpt(stored.trigger.summary)}`;
    call.report([outcome, ...result.reasons].join("\n  "));
    failures = result.status === "failed" ? failures + 1 : 0;
    report.gaveUp = failures >= MOST_FAILURES_IN_A_ROW;
  }

  await sweep(resumedAt);
  await sweep(0, resumedAt);
  if (!watch) return;
  for await (const _ of positions(workspace, signal)) {
    await sweep(cursor);
    if (isOver()) return;
  }
}
