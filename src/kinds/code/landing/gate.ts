import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { checkResults } from "../../../review/check-results.ts";
import { provenanceOf, underTrust } from "../../../store/workspace/authority.ts";
import { titleInput } from "../../../store/workspace/fields.ts";
import { type Call, defineOperation } from "../../../store/workspace/operation.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { showTrust, unknownSigners } from "../../../trust/trust-operations.ts";
import { findCommit, forkPoint, resolveRange } from "../bases.ts";
import { argument } from "../schema.ts";
import { refuseIfShallow, requireHistory } from "../shallow.ts";
import { findWorktree, type Worktree } from "../worktree.ts";
import { type Accepted, acceptedRevisions } from "./accepted.ts";
import { coverCommits, type Match } from "./coverage.ts";
import { withHistory } from "./history.ts";
import { matchRevisions } from "./match.ts";

const gateInput = z.object({
  range: argument.min(1).optional().describe("a..b; by default, the branch or what is unpushed"),
  requireChecks: z
    .array(titleInput)
    .default([])
    .describe("Names of checks that must have passed, observed"),
  requireEnrolled: z
    .boolean()
    .default(false)
    .describe("Only decisions signed by an enrolled key count"),
});

const gatedCommit = z.object({
  commit: z.string(),
  subject: z.string(),
  covered: z.boolean(),
  by: z.enum(["revision", "series", "merge", "empty"]).nullable(),
  revisions: z.array(z.object({ proposalId: z.string(), revisionId: z.string() })),
  missingChecks: z.array(z.string()),
});

export const gate = defineOperation({
  name: "gate",
  summary: "Find the commits that no accepted revision covers",
  access: "read",
  local: true,
  input: gateInput,
  output: z.object({
    ok: z.boolean(),
    base: z.string().nullable(),
    head: z.string(),
    commits: z.array(gatedCommit).describe("Newest first"),
    unknownSigners: showTrust.output.shape.unknownSigners,
  }),
  async run(call, input) {
    const worktree = await findWorktree(call.cwd);
    const { base, head } = await (input.range
      ? resolveRange(worktree, input.range)
      : usualRange(worktree));
    await requireHistory(worktree, base ? [head, `^${base}`] : [head], "what the range holds");
    const { lacking, unknown } = await acceptedAt(call, base, input);
    const missingIn = (revisions: Accepted[]) =>
      revisions.flatMap((each) => lacking.get(each) ?? []);
    const all = [...lacking.keys()];
    const checked = all.filter((each) => missingIn([each]).length === 0);

    const commits = await withHistory(worktree, async (history) => {
      const { ledger } = call.workspace;
      // Where two revisions are equal, the one that has its checks is the one that counts.
      const match: Match = async (changes) =>
        (await matchRevisions(ledger, history, checked, changes)) ??
        (checked.length < all.length ? matchRevisions(ledger, history, all, changes) : undefined);
      const listed = await history.commits(base, head);
      const coverage = await coverCommits(history, listed, match);
      return listed.map(({ id, subject }) => {
        const { by = null, revisions = [] } = coverage.get(id) ?? {};
        const missingChecks = [...new Set(missingIn(revisions))];
        return {
          commit: id,
          subject,
          covered: by !== null && missingChecks.length === 0,
          by,
          revisions: revisions.map(({ review, revision }) => ({
            proposalId: review.id,
            revisionId: revision.id,
          })),
          missingChecks,
        };
      });
    });
    return {
      ok: commits.every(({ covered }) => covered),
      base,
      head,
      commits,
      unknownSigners: unknown,
    };
  },
});

async function usualRange(worktree: Worktree) {
  const head =
    worktree.head ??
    fail("UNKNOWN_REF", "This repository has no commit yet.", "Land a proposal first.");
  const base =
    (await forkPoint(worktree)) ??
    (await findCommit(worktree, "@{upstream}")) ??
    (await findCommit(worktree, "HEAD~"));
  // A shallow clone is made to judge what was just pushed, which is never ahead of the upstream.
  if (base === head) await refuseIfShallow(worktree, "which commits are new");
  return { base: base ?? null, head };
}

/**
 * The gate's one view of the ledger: each accepted revision, with the required checks that it
 * lacks. Keys are read at the range's base, so no commit in the range can enrol its own.
 */
function acceptedAt(
  { workspace, report }: Call,
  base: string | null,
  input: z.output<typeof gateInput>,
) {
  const settings = {
    ref: base ?? undefined,
    ...(input.requireEnrolled && { requireEnrolled: true }),
  };
  return underTrust(workspace, settings, async (trusting) => {
    for (const warning of (await trusting.trust.current()).warnings) report(warning);
    const lacking = new Map<Accepted, string[]>();
    for (const accepted of await acceptedRevisions(trusting)) {
      const passed =
        input.requireChecks.length > 0 ? await observedOn(trusting, accepted) : undefined;
      lacking.set(
        accepted,
        input.requireChecks.filter((name) => !passed?.get(name)),
      );
    }
    return { lacking, unknown: await unknownSigners(trusting) };
  });
}

/** Anyone elsewhere can claim to have observed a check, so that needs a key. */
function observedOn(workspace: Workspace, { revision }: Accepted) {
  return checkResults(workspace, revision, async ({ id, payload }) => {
    if (!payload.observed) return false;
    const isForeign = (await workspace.ledger.findById(id))?.arrival;
    return !isForeign || (await provenanceOf(workspace, id)).signature === "valid";
  });
}
