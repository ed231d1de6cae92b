import { CountersignError, fail, hasCode } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import { recordCheck } from "../../../review/check.ts";
import { loadReview } from "../../../review/load.ts";
import { isAcceptance, statusOf } from "../../../review/settle.ts";
import { act } from "../../../store/workspace/action.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { listPaths } from "../paths.ts";
import { borrowRepository, type Git, withScratch } from "../scratch.ts";
import { proposalsBelow } from "../stack.ts";
import { findWorktree, type Worktree } from "../worktree.ts";
import { type Accepted, namesWhatItShows } from "./accepted.ts";
import { branchToLandOn } from "./branch.ts";
import { moveBranch, planUpdate } from "./checkout.ts";
import { type Draft, gatherLargeFiles, withoutHooks, writeCommits } from "./commit.ts";
import { composed } from "./coverage.ts";
import { type History, historyOf } from "./history.ts";
import { destinations, readProposal, type Survey, survey, type Tip } from "./landed.ts";
import { objectionsTo } from "./objections.ts";
import { rebaseOnto } from "./rebase.ts";
import { sendBack } from "./send-back.ts";
import { type Check, type Trial, trialIn } from "./trial.ts";

const TRAILER = "Countersign-Revision";
const FAILED_OUTPUT_LINES = 20;

type Outcome = { commit: string; created: boolean } | { error: CountersignError };

export interface Request {
  choose(history: History, tips: Tip[]): Promise<Accepted[]>;
  check?: Check;
  message?: string;
  /** A refusal that only the author can mend goes back to them. */
  sendsBack?: boolean;
}

/** One run of the queue. */
interface Landing extends Pick<Request, "message"> {
  call: Call;
  /** As it stands after the last move of the branch. */
  worktree: Worktree;
  repository: Git;
  found: Survey;
  trial?: Trial;
  outcomes: Map<Accepted, Outcome>;
  /** The proposals that the branch has. */
  present: Set<string>;
}

/** Lands revisions on the current branch, a commit each. One that is refused holds up no other. */
export async function landInOrder(call: Call, request: Request) {
  const { workspace } = call;
  const worktree = await findWorktree(call.cwd);
  const branch = await branchToLandOn(worktree);
  return withScratch(async (scratch) => {
    const history = historyOf(worktree, await borrowRepository(worktree, scratch));
    const tips = await destinations(worktree);
    const chosen = await request.choose(history, tips);
    const outcomes = new Map<Accepted, Outcome>();
    if (chosen.length === 0) return { branch, outcomes };

    const ordered = await withThoseBelow(call, chosen);
    const found = await survey(workspace, { history, head: worktree.head, tips }, ordered);
    const repository = withoutHooks(worktree, scratch);
    const trial = request.check && trialIn(call, repository, scratch, request.check);
    const present = new Set<string>();
    const landing = { ...request, call, worktree, repository, found, trial, outcomes, present };
    const queue: Accepted[] = [];
    for (const each of ordered) {
      if (!chosen.includes(each)) {
        if (await found.committed(each)) present.add(each.review.id);
      } else if (await isDue(landing, each)) queue.push(each);
    }

    try {
      // Together is far quicker. Where other work is in the way, apart shows whom it stops.
      const isDone = !trial && queue.length > 1 && !(await refusalOf(landTogether(landing, queue)));
      for (const each of isDone ? [] : queue) {
        const error = await refusalOf(landTogether(landing, [each]));
        if (error) outcomes.set(each, { error });
      }
    } finally {
      await trial?.close();
      // What fails on another branch may still land where it is bound.
      const isFinal = tips.some((tip) => tip.branch === branch);
      for (const [each, outcome] of request.sendsBack ? outcomes : []) {
        if ("error" in outcome && (await isForAuthor(found, each, outcome.error)))
          await sendBack(call, each, outcome.error, isFinal);
      }
    }
    const inOrder = ordered.flatMap((each) => {
      const outcome = outcomes.get(each);
      return outcome ? [[each, outcome] as const] : [];
    });
    return { branch, outcomes: new Map(inOrder) };
  });
}

/** An acceptance that covers an earlier landing must stay. */
async function isForAuthor(found: Survey, each: Accepted, { code }: CountersignError) {
  if (code === "ACCEPTANCE_SPENT") return !(await found.wasEverMade(each));
  return code === "STALE_BASE" || code === "CHECK_FAILED";
}

/** Each comes after the proposals that it rests on. */
async function withThoseBelow({ workspace }: Call, chosen: Accepted[]): Promise<Accepted[]> {
  const ordered = new Map<string, Accepted>();
  for (const each of chosen) {
    for (const id of proposalsBelow(workspace.db, each.review)) {
      const known = ordered.get(id) ?? chosen.find(({ review }) => review.id === id);
      const below = known ?? (await readProposal(workspace, id));
      if (below) ordered.set(id, below);
    }
    ordered.set(each.review.id, each);
  }
  return [...ordered.values()];
}

/** Settles the outcome of one that is on the branch already, or can land on none. */
async function isDue(landing: Landing, each: Accepted): Promise<boolean> {
  const { call, found, repository, outcomes, present } = landing;
  const id = shortId(each.revision.id);
  const refuse = (...words: Parameters<typeof fail>) => {
    outcomes.set(each, { error: new CountersignError(...words) });
    return false;
  };
  if (!(await namesWhatItShows(call.workspace.ledger, each.files))) {
    outcomes.set(each, { error: unavailable(each.revision.id) });
    return false;
  }
  if (await found.isSpent(each)) {
    return refuse(
      "ACCEPTANCE_SPENT",
      `Revision ${id} has landed before and was undone, so its acceptance is spent.`,
      "To make the change again, have it reviewed: countersign propose",
    );
  }
  const [objection] = await objectionsTo(call.workspace, landing.worktree, each);
  if (objection) {
    return refuse(
      "NOT_ACCEPTED",
      `Revision ${id} was accepted, but the same change was refused in ${shortId(objection.id)}.`,
      `A person settles that by deciding again: countersign accept ${id}, or countersign reject ${id}`,
    );
  }
  const commit = await found.committed(each);
  if (commit) {
    outcomes.set(each, { commit, created: false });
    present.add(each.review.id);
    return false;
  }
  const missing = await gatherLargeFiles(repository, each.files);
  if (missing.length === 0) return true;
  return refuse(
    "CONTENT_UNAVAILABLE",
    `The ledger does not hold the bytes of ${listPaths(missing)}, and no worktree here has them.`,
    "Land it in the clone where it was proposed.",
  );
}

export function unavailable(revisionId: string): CountersignError {
  return new CountersignError(
    "CONTENT_UNAVAILABLE",
    `The stored files of revision ${shortId(revisionId)} are erased, or are not the ones that it names.`,
    "Run `countersign verify`, and propose the change again with --new.",
  );
}

/** What stops one revision. Anything else stops the run. */
async function refusalOf(work: Promise<void>): Promise<CountersignError | undefined> {
  const codes = ["CONTENT_DIFFERS", "CHECK_FAILED", "BRANCH_FAILS_CHECK", "NOT_ACCEPTED"];
  return work.then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof CountersignError && hasCode(error, ...codes)) return error;
      throw error;
    },
  );
}

/** Moves the branch once, over a commit for each revision that can be made. */
async function landTogether(landing: Landing, revisions: Accepted[]): Promise<void> {
  const { call, repository, worktree, trial } = landing;
  const { drafts, settled, present } = await draftCommits(landing, revisions);
  if (drafts.size > 0) {
    const { ledger } = call.workspace;
    const commits = await writeCommits(repository, ledger, worktree.head, [...drafts.values()]);
    for (const [index, each] of [...drafts.keys()].entries()) {
      const commit = commits[index] ?? "";
      if (trial) await requirePass(landing, trial, each, commit);
      settled.set(each, { commit, created: true });
    }
    // A check takes long enough for a commit, or a switch of branch, to come in between.
    const now = trial ? await findWorktree(call.cwd) : worktree;
    if (trial && (await branchToLandOn(now)) !== worktree.branch) branchSwitched(worktree);
    if (now.head !== worktree.head) {
      landing.worktree = now;
      return landTogether(landing, revisions);
    }
    const changes = [...drafts.values()].map((each) => each.changes).reduce(composed);
    const update = await planUpdate(worktree, changes);
    await requireStillAccepted(call, [...drafts.keys()]);
    const head = commits.at(-1) ?? "";
    await moveBranch(repository, worktree, update, head);
    landing.worktree = { ...worktree, head };
  }
  landing.present = present;
  for (const [each, outcome] of settled) {
    // It adds nothing to what came before it.
    landing.outcomes.set(each, outcome ?? { commit: landing.worktree.head ?? "", created: false });
  }
}

async function draftCommits(landing: Landing, revisions: Accepted[]) {
  const { call, found, worktree } = landing;
  const make = await rebaseOnto(found.sources, worktree.head);
  const present = new Set(landing.present);
  const drafts = new Map<Accepted, Draft>();
  const settled = new Map<Accepted, Outcome | undefined>();
  for (const each of revisions) {
    const id = shortId(each.review.id);
    const awaited = proposalsBelow(call.workspace.db, each.review).find((id) => !present.has(id));
    if (awaited) {
      const message = `${id} rests on ${shortId(awaited)}, which ${worktree.branch} does not have.`;
      const status = loadReview(call.workspace.db, awaited)?.status;
      const hint =
        status && isAcceptance(status)
          ? `Land that first: countersign land ${shortId(awaited)}`
          : `That is not accepted: countersign show ${shortId(awaited)}`;
      settled.set(each, { error: new CountersignError("RESTS_ON_UNLANDED", message, hint) });
      continue;
    }
    const { changes, conflicts } = await make(each);
    if (conflicts.length > 0) {
      const { branch } = worktree;
      const message = `${id} conflicts with ${branch} in ${listPaths(conflicts)}.`;
      const behind = `It was made on commits that ${branch} lacks. Pull or merge them, and land again.`;
      const error = (await found.isAhead(each))
        ? new CountersignError("BRANCH_BEHIND", message, behind)
        : new CountersignError("STALE_BASE", message, redo(landing, each));
      settled.set(each, { error });
      continue;
    }
    present.add(each.review.id);
    if (changes.length === 0) settled.set(each, undefined);
    else drafts.set(each, { changes, message: await messageOf(landing, each) });
  }
  return { drafts, settled, present };
}

function redo({ worktree }: Landing, { review, change }: Accepted): string {
  const how = change.stack ? "--stack" : `--revises ${shortId(review.id)}`;
  return `Rebase it onto ${worktree.branch} and mend it, then run: countersign propose ${how}`;
}

async function messageOf({ call, message }: Landing, { revision }: Accepted): Promise<string> {
  const { ledger } = call.workspace;
  const { title, description } = revision.payload;
  const words = message ? [message] : [await ledger.text(title), await ledger.text(description)];
  const paragraphs = [...words, `${TRAILER}: ${revision.id}`].flatMap((text) => text?.trim() ?? []);
  return `${paragraphs.join("\n\n").replaceAll("\0", "")}\n`;
}

async function requirePass(landing: Landing, trial: Trial, each: Accepted, commit: string) {
  const { call, worktree } = landing;
  const { branch, head } = worktree;
  const result = await trial.on(commit);
  const { name, exitCode, output } = result;
  // It may be the very change that mends the branch, so the branch is tried only after a failure.
  if (exitCode !== 0 && head && (await trial.on(head)).exitCode !== 0) {
    fail(
      "BRANCH_FAILS_CHECK",
      `${name} fails on ${branch} without ${shortId(each.review.id)} too, so it is still accepted.`,
      "The scratch worktree starts with no ignored files. Install what the check needs as part of it: -- sh -c '… && …'",
    );
  }
  const record = (action: Parameters<typeof recordCheck>[0]) =>
    recordCheck(action, each.revision, result);
  await act(call, record, `check ${commit}`);
  if (exitCode === 0) return;
  const tail = output.trimEnd().split("\n").slice(-FAILED_OUTPUT_LINES).join("\n");
  throw new CountersignError(
    "CHECK_FAILED",
    `${name} fails with ${shortId(each.review.id)} on ${branch} (exit code ${exitCode}).`,
    redo(landing, each),
    { cause: tail },
  );
}

async function requireStillAccepted({ workspace }: Call, revisions: Accepted[]): Promise<void> {
  const db = await workspace.db.refresh();
  for (const { review, revision } of revisions) {
    if (isAcceptance(statusOf(loadReview(db, review.id) ?? review, revision))) continue;
    fail(
      "NOT_ACCEPTED",
      `The acceptance of revision ${shortId(revision.id)} was taken back meanwhile.`,
      `\`countersign show ${shortId(review.id)}\` says why.`,
    );
  }
}

function branchSwitched({ branch }: Worktree): never {
  return fail(
    "FILES_CHANGED",
    `The checkout left ${branch} while the check ran.`,
    `Run \`git switch ${branch}\`, and land again.`,
  );
}
