import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { loadReview } from "../../review/load.ts";
import { decisionsOn, isFinished, type Review } from "../../review/settle.ts";
import { requireHeads, versionsView } from "../../review/versions.ts";
import { withdraw } from "../../review/withdraw.ts";
import { act } from "../../store/workspace/action.ts";
import { type Call, invoke } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import type { StateChange } from "../records/change.ts";
import { addressOf, readJson } from "../records/collections.ts";
import { Draft } from "../records/draft.ts";
import { asTitle, recordDraft } from "../records/propose.ts";
import { readCurrent } from "../records/read.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import { type Citation, citationsOf } from "./citation.ts";
import { CodeTree } from "./code-tree.ts";
import type { Look } from "./looks.ts";
import { type Fact, isInUse, retire } from "./retire.ts";
import { stampOf } from "./stamp.ts";
import { type Survey, survey } from "./survey.ts";
import { WATCHER, watchedView } from "./watched-view.ts";

const UNWATCHED: Look = { stamps: {}, reason: null, proposalId: null };

/** Compares facts with this worktree's code, and brings the inbox in line with what it finds. */
export function examiner(workspace: Workspace) {
  const tree = new CodeTree(workspace.place.root);
  const examine = async (subject: string, attemptsLeft = 3): Promise<Look> => {
    try {
      return await examineFact(workspace, tree, subject);
    } catch (error) {
      // A person decided meanwhile.
      if (attemptsLeft === 0 || !hasCode(error, "STALE_BASE", "ALREADY_DECIDED")) throw error;
      return examine(subject, attemptsLeft - 1);
    }
  };
  return examine;
}

async function examineFact(workspace: Workspace, tree: CodeTree, subject: string) {
  const reviews = await reconfirmationsOf(workspace, subject);
  const fact = await readCurrent(workspace, "memory", addressOf(subject).id);
  const isOnHead = (review: Review) =>
    editOf(review)?.parents.every((id) => fact?.heads.includes(id));
  const [asked, unfinished] = [reviews.filter(isOnHead), reviews.filter(isUnfinished)];
  // Views that stop at a newer event take no writes, but a stale fact is still marked.
  const mayWrite = !workspace.views.haltedAt;
  for (const outdated of mayWrite ? unfinished.filter((review) => !isOnHead(review)) : []) {
    await takeBack(workspace, outdated, "The fact has a newer version.");
  }
  if (!fact || !isInUse(fact.value)) return UNWATCHED;
  const refused = asked.find(({ status }) => status === "rejected");
  if (refused && mayWrite) {
    await retireAsRefused(workspace, fact, refused);
    return UNWATCHED;
  }

  const found = await survey(tree, citationsOf(fact.value));
  const open = asked.findLast(isUnfinished);
  const elsewhere = open && (await askedElsewhere(workspace, open));
  if (open && elsewhere) {
    const reason = found.reason ?? `The code that it cites has changed in ${basename(elsewhere)}.`;
    const stamps = { ...found.stamps, [elsewhere]: stampOf(elsewhere) };
    return { stamps, reason, proposalId: open.id };
  }
  const proposalId = mayWrite ? await bringInLine(workspace, fact, found, open) : null;
  return { stamps: found.stamps, reason: found.reason, proposalId };
}

/** Returns the proposal that asks for the fact to be reconfirmed, if it needs one. */
async function bringInLine(workspace: Workspace, fact: Fact, found: Survey, open?: Review) {
  const { reason, renewed } = found;
  if (!renewed) {
    if (open) await takeBack(workspace, open, "The change to the cited code is no longer here.");
    return null;
  }
  const shown = await readJson<MemoryEntry>(workspace.ledger, open && editOf(open)?.content.body);
  if (open && shown && quotesOf(citationsOf(shown)) === quotesOf(renewed)) return open.id;

  const revision = await act(watcherCall(workspace), async (action) => {
    action.guard(fact.version.subject);
    requireHeads(await workspace.views.current(versionsView), fact.version.subject, fact.heads);
    const draft = new Draft(action);
    const concerns = fact.value.citations?.filter(({ quote }) => quote === undefined) ?? [];
    const memory = { ...fact.value, citations: [...renewed, ...concerns] };
    await draft.add({ type: "memory", memory });
    // No policy is asked: none may reconfirm a fact, or keep it out of the inbox.
    const verdict = { refused: [], waiting: [], governedBy: [] };
    return recordDraft(action, draft, verdict, {
      title: asTitle(`Still true? ${fact.value.summary}`),
      description: `${reason}\n\nAccept to reconfirm the fact on the code as it is now. Reject to retire it.`,
      origin: workspace.place.root,
      evidence: [fact.version.id],
      lane: fact.heads,
    });
  });
  return revision.subject;
}

/** Worktrees share one inbox. Only the one that asked takes a question back, or they would take turns. */
async function askedElsewhere({ ledger, place }: Workspace, { latest }: Review) {
  const origin = (await ledger.text(latest.payload.origin)) ?? place.root;
  const isFromReplica = Boolean((await ledger.findById(latest.id))?.arrival);
  return isFromReplica || (origin !== place.root && existsSync(origin)) ? origin : undefined;
}

async function retireAsRefused(workspace: Workspace, fact: Fact, review: Review) {
  const evidence = decisionsOn(review, review.latest).map(({ id }) => id);
  // Whoever notices the decision, here or in a replica, appends the very same version.
  const call = watcherCall(workspace, JSON.stringify([evidence, fact.heads, fact.value]));
  await act(call, (action) => retire(action, fact, {}, { evidence }));
}

function takeBack(workspace: Workspace, { id }: Review, message: string) {
  return invoke(withdraw, watcherCall(workspace), { proposal: id, message });
}

async function reconfirmationsOf({ views }: Workspace, subject: string): Promise<Review[]> {
  const db = await views.current(watchedView);
  const sql = "SELECT proposal FROM reconfirmations WHERE subject = ? ORDER BY rowid";
  return db
    .all<{ proposal: string }>(sql, subject)
    .flatMap(({ proposal }) => loadReview(db, proposal) ?? []);
}

function watcherCall(workspace: Workspace, requestId: string = randomUUID()): Call {
  const { signal } = new AbortController();
  const cwd = workspace.place.root;
  return { workspace, actor: WATCHER, cwd, requestId, signal, report() {}, body: [] };
}

function editOf({ latest }: Review) {
  return (latest.payload.change as StateChange).edits[0];
}

function isUnfinished({ status }: Review): boolean {
  return !isFinished(status);
}

function quotesOf(citations: Citation[]): string {
  return JSON.stringify(citations.map(({ quote }) => quote));
}
