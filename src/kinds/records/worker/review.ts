import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { LEASE_MS } from "../../../runners/lease.ts";
import { asOnlyWorker, pause } from "../../../runners/only-worker.ts";
import { runnerNamed } from "../../../runners/settings.ts";
import type { Lease } from "../../../store/log/port.ts";
import { idInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { findTrigger } from "../commit/triggers.ts";
import { requireCurrent } from "../find.ts";
import { type PassReport, passReport, ReviewPass } from "./pass.ts";
import { maySend, type Reviewer, reviewOne } from "./review-one.ts";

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
        new ReviewPass(reviewer, lease, report, limit).work(watch),
      );
    return report;
  },
});

/** One reviewer at a time works through a store's triggers. A worker stands by for its turn. */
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
