import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import { checkResults } from "../../../review/check-results.ts";
import { decisionsOn } from "../../../review/settle.ts";
import { titleInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { provenanceOf } from "../../../trust/provenance.ts";
import { underTrust } from "../../../trust/source.ts";
import { showTrust, unknownSigners } from "../../../trust/trust-operations.ts";
import {
  defaultBranch,
  findCommit,
  forkPoint,
  isAncestor,
  mergeBase,
  resolveRange,
} from "../bases.ts";
import { linesShown } from "../drafts.ts";
import { argument } from "../schema.ts";
import type { Seen } from "../seen.ts";
import { refuseIfShallow, requireHistory } from "../shallow.ts";
import { findWorktree, type Worktree } from "../worktree.ts";
import { type Accepted, namesWhatItShows, oldestFirst } from "./accepted.ts";
import { keys } from "./accepted-view.ts";
import { candidatesFor } from "./candidates.ts";
import { coverCommits } from "./coverage.ts";
import { keysToEnrol } from "./enrol.ts";
import { type History, withHistory } from "./history.ts";
import { matchRevisions } from "./match.ts";
import { objectionFinder } from "./objections.ts";
import { sourcesOf } from "./sources.ts";
import { isSpent } from "./spent.ts";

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
  requirePasskey: z
    .boolean()
    .default(false)
    .describe("Only decisions signed by a passkey count, whatever the project's setting"),
});

const gatedCommit = z.object({
  commit: z.string(),
  subject: z.string(),
  covered: z.boolean(),
  by: z.enum(["revision", "series", "merge", "empty"]).nullable(),
  revisions: z.array(z.object({ proposalId: z.string(), revisionId: z.string() })),
  passkey: z.boolean().describe("An enrolled passkey signed the acceptance of each revision"),
  missingChecks: z.array(z.string()),
  unseen: z
    .array(z.string())
    .describe("Files with a change that its series takes back and no review showed"),
  spent: z.array(z.string()).describe("Proposals of this change that landed and were undone"),
  objections: z
    .array(z.string())
    .describe("Decisions against this change that no acceptance of it follows"),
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
    toEnrol: z
      .array(z.object({ commit: z.string(), actor: z.string(), did: z.string().nullable() }))
      .describe(
        "The commits that would be covered if these keys, or else a passkey, were enrolled",
      ),
  }),
  async run(call, input) {
    const worktree = await findWorktree(call.cwd);
    const range = await (input.range ? namedRange(worktree, input.range) : usualRange(worktree));
    const { base, head } = range;
    await requireHistory(worktree, base ? [head, `^${base}`] : [head], "what the range holds");

    // Keys are read at the range's base, so no commit in the range can enrol its own.
    const settings = {
      ref: base ?? undefined,
      laterRefs: await movedOn(worktree, range),
      requirePasskey: input.requirePasskey,
      ...(input.requireEnrolled && { requireEnrolled: true }),
    };
    return underTrust(call.workspace, settings, async (trusting) => {
      for (const warning of (await trusting.trust.current()).warnings) call.report(warning);
      const judge = (workspace: Workspace) =>
        withHistory(worktree, (history) =>
          judgeCommits(workspace, history, range, input.requireChecks),
        );
      const commits = await judge(trusting);
      const ok = commits.every(({ covered }) => covered);
      if (!ok && !trusting.db.get("SELECT 1 FROM proposals")) {
        call.report(
          "This ledger has no proposals. If they were reviewed elsewhere, run `countersign sync --pull`.",
        );
      }
      const signers = await unknownSigners(trusting);
      const mayLackKeys = !ok && signers.some(({ did }) => did);
      const toEnrol = mayLackKeys ? await keysToEnrol(trusting, commits, judge) : [];
      return { ok, base, head, commits, unknownSigners: signers, toEnrol };
    });
  },
});

interface Range {
  base: string | null;
  head: string;
  /** What the commits are to be merged into. */
  targets: string[];
}

/** Targets that hold none of the range. A branch from an old commit must not escape their rules. */
async function movedOn(worktree: Worktree, { base, head, targets }: Range): Promise<string[]> {
  const later: string[] = [];
  for (const target of targets.filter((each) => each !== base)) {
    if ((await mergeBase(worktree, head, target)) === base) later.push(target);
  }
  return later;
}

async function namedRange(worktree: Worktree, range: string): Promise<Range> {
  const { start, ...ends } = await resolveRange(worktree, range);
  // With its ends swapped, a range is empty and would pass whatever the branch holds.
  if (
    start === worktree.head &&
    start !== ends.head &&
    (await isAncestor(worktree, ends.head, start))
  ) {
    fail("INVALID_INPUT", `${range} runs backwards from HEAD.`, "Name the older end first.");
  }
  return { ...ends, targets: [start] };
}

async function usualRange(worktree: Worktree): Promise<Range> {
  const head =
    worktree.head ??
    fail("UNKNOWN_REF", "This repository has no commit yet.", "Land a proposal first.");
  const base =
    (await forkPoint(worktree)) ??
    (await findCommit(worktree, "@{upstream}")) ??
    (await findCommit(worktree, "HEAD~"));
  // A shallow clone is made to judge what was just pushed, which is never ahead of the upstream.
  if (base === head) await refuseIfShallow(worktree, "which commits are new");
  return { base: base ?? null, head, targets: (await defaultBranch(worktree)).refs };
}

async function judgeCommits(
  workspace: Workspace,
  history: History,
  { base, head, targets }: Range,
  requireChecks: string[],
): Promise<z.output<typeof gatedCommit>[]> {
  const { ledger } = workspace;
  const sources = sourcesOf(workspace, history);
  const missingIn = memoize(
    ({ revision }) => revision.id,
    async (accepted: Accepted) => {
      const passed = requireChecks.length > 0 ? await observedOn(workspace, accepted) : undefined;
      return requireChecks.filter((name) => !passed?.get(name));
    },
  );
  const { unsettled } = await objectionFinder(workspace);
  const [spentAt, objectedAt] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
  const counts = memoize(
    ({ revision }, end) => `${revision.id} ${end}`,
    async (accepted: Accepted, end: string) => {
      if (!(await namesWhatItShows(ledger, accepted.files))) return false;
      if (await isSpent(sources, accepted, end, targets)) {
        spentAt.set(end, new Set(spentAt.get(end)).add(accepted.review.id));
        return false;
      }
      const objections = await unsettled(accepted, history.worktree);
      for (const { id } of objections) objectedAt.set(end, new Set(objectedAt.get(end)).add(id));
      return objections.length === 0;
    },
  );

  const listed = await history.commits(base, head);
  const coverage = await coverCommits(history, listed, {
    candidates: memoize(
      (parent, commit) => `${parent} ${commit}`,
      (parent: string | null, commit: string) => candidatesFor(sources, parent, commit),
    ),
    linesShown: memoize(
      (_, end) => end,
      async (revisions: Accepted[], end: string) => {
        // The same edits may have been accepted again, with other commits.
        const copies = await sources.find(revisions.map(({ editsId }) => keys.sameEdits(editsId)));
        const seen: Seen[] = [];
        for (const each of new Set([...revisions, ...copies])) {
          if (await counts(each, end)) seen.push({ change: each.change, read: "all" });
        }
        return linesShown(ledger, seen);
      },
    ),
    async match({ start, end, ...span }, candidates) {
      const ordered = candidates.toSorted(oldestFirst);
      const among = (some: Accepted[]) =>
        matchRevisions(sources, some, span, (used) => counts(used, end));
      const missing = await Promise.all(ordered.map(missingIn));
      // Of equal revisions, the one that counts has its checks, and was made on this very commit.
      const checked = ordered.filter((_, index) => missing[index]?.length === 0);
      const madeHere = checked.filter(({ change }) => change.baseCommit === start);
      return (
        (madeHere.length < checked.length ? await among(madeHere) : undefined) ??
        (checked.length < ordered.length ? await among(checked) : undefined) ??
        among(ordered)
      );
    },
  });

  return Promise.all(
    listed.map(async ({ id, subject }) => {
      const { by = null, revisions = [], unseen = [] } = coverage.get(id) ?? {};
      const missingChecks = [...new Set((await Promise.all(revisions.map(missingIn))).flat())];
      const signed = await Promise.all(revisions.map((each) => hasPasskey(workspace, each)));
      return {
        commit: id,
        subject,
        covered: by !== null && missingChecks.length === 0,
        by,
        revisions: revisions.map(({ review, revision }) => ({
          proposalId: review.id,
          revisionId: revision.id,
        })),
        passkey: signed.length > 0 && signed.every(Boolean),
        missingChecks,
        unseen,
        spent: by === null ? [...(spentAt.get(id) ?? [])] : [],
        objections: by === null ? [...(objectedAt.get(id) ?? [])].sort() : [],
      };
    }),
  );
}

async function hasPasskey(workspace: Workspace, { review, revision }: Accepted) {
  for (const { id } of decisionsOn(review, revision)) {
    if ((await provenanceOf(workspace, id)).passkey === "valid") return true;
  }
  return false;
}

/** Anyone elsewhere can claim to have observed a check, so that needs a key. */
function observedOn(workspace: Workspace, { revision }: Accepted) {
  return checkResults(workspace, revision, async ({ id, payload }) => {
    if (!payload.observed) return false;
    const isForeign = (await workspace.ledger.findById(id))?.arrival;
    return !isForeign || (await provenanceOf(workspace, id)).signature === "valid";
  });
}
