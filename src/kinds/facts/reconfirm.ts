import { hashJson, sha256 } from "../../base/hash.ts";
import { loadReview } from "../../review/load.ts";
import { isFinished, type Review } from "../../review/settle.ts";
import { versionsFrom } from "../../review/versions.ts";
import { dryRun } from "../../store/workspace/action.ts";
import { kindNamed } from "../../store/workspace/feature.ts";
import type { Action, Answer, NextVersion, Workspace } from "../../store/workspace/workspace.ts";
import { type StateChange, stateChange } from "../records/change.ts";
import { addressOf, STATE } from "../records/collections.ts";
import { Draft } from "../records/draft.ts";
import { asTitle, recordDraft } from "../records/propose.ts";
import { readCurrent, readEach } from "../records/read.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import { type Citation, citationsOf, cite, citeWithoutCopies } from "./citation.ts";
import { CodeTree } from "./code-tree.ts";
import { type Fact, isInUse, retirementOf } from "./retire.ts";
import { survey } from "./survey.ts";
import { lastDraft, type Verdict, type Watched } from "./verdicts.ts";
import { WATCHER, watchedView } from "./watched-view.ts";

const AS_IT_WAS = "The cited code had changed, and is again as it was.";

/**
 * Compares facts with this worktree's code, all at once, so that they share their searches.
 * Drafting a question takes most of the time, so it waits until someone is to read it.
 */
export async function examine(workspace: Workspace, due: readonly Watched[], isRead: boolean) {
  const tree = new CodeTree(workspace.place.root);
  await workspace.db.including(watchedView);
  const verdicts = due.map(async ({ subject, touched }) => ({
    subject,
    touched,
    ...(await examineFact(workspace, tree, subject, isRead)),
  }));
  return Promise.all(verdicts);
}

async function examineFact(
  workspace: Workspace,
  tree: CodeTree,
  subject: string,
  isRead: boolean,
): Promise<Verdict> {
  const { db } = workspace;
  const fact = await readCurrent(workspace, "memory", addressOf(subject).id);
  if (!fact || !isInUse(fact.value)) return { stamps: {}, reason: null };
  const { stamps, reason, renewed } = await survey(
    tree,
    citationsOf(fact.value),
    isRead ? cite : citeWithoutCopies,
  );
  if (!renewed) return { stamps, reason };

  const sql = "SELECT proposal FROM reconfirmations WHERE subject = ? ORDER BY rowid";
  const asked = db
    .all<{ proposal: string }>(sql, subject)
    .flatMap(({ proposal }) => loadReview(db, proposal) ?? [])
    .filter((review) => editOf(review)?.parents.every((id) => fact.heads.includes(id)));
  const open = asked.findLast(({ status }) => !isFinished(status));
  // A question that was recorded outlasts the edit, and must not renew the fact on code that is gone.
  if (!reason && !open) return { stamps, reason };
  const current = open ?? asked.findLast(isDismissed);
  const body = current && editOf(current)?.content.body;
  const shown = await workspace.ledger.findJson<MemoryEntry>(body);
  if (shown && quotesOf(citationsOf(shown)) === quotesOf(renewed)) {
    return { stamps, reason, proposalId: open?.id };
  }

  // Code that only moves keeps its draft, and with it the ids that a person may have read.
  const basis = hashJson([fact.heads, asked.map(({ latest }) => latest.id), quotesOf(renewed)]);
  const proposalId = open?.id ?? sha256(JSON.stringify([tree.id, fact.value, basis]));
  const kept = lastDraft(db, tree.root, subject, basis);
  if (kept || !isRead) return { stamps, reason, proposalId, basis, draft: kept };
  const question = { proposalId, basis, reason: reason ?? AS_IT_WAS, renewed, isNew: !open };
  const draft = await draftQuestion(workspace, fact, question);
  return draft ? { stamps, reason, proposalId, basis, draft } : { stamps, reason };
}

interface Question {
  proposalId: string;
  basis: string;
  reason: string;
  renewed: Citation[];
  isNew: boolean;
}

/** Any process that finds the same code drafts the same event, so each knows the other's ids. */
function draftQuestion(workspace: Workspace, fact: Fact, question: Question) {
  const { proposalId, reason, renewed, isNew } = question;
  const requestId = sha256(JSON.stringify([fact.value, question]));
  return dryRun({ workspace, actor: WATCHER, requestId }, async (action) => {
    const draft = new Draft(action);
    const concerns = fact.value.citations?.filter(({ quote }) => quote === undefined) ?? [];
    const memory = { ...fact.value, citations: [...renewed, ...concerns] };
    await draft.add({ type: "memory", memory });
    // No policy is asked: none may reconfirm a fact, or keep it out of the inbox.
    const verdict = { refused: [], waiting: [], governedBy: [] };
    return recordDraft({ ...action, newSubject: () => proposalId }, draft, verdict, {
      title: asTitle(`Still true? ${fact.value.summary}`),
      description: `${reason}\n\nAccept to reconfirm the fact on the code as it is now. Reject to retire it.`,
      evidence: [fact.version.id],
      lane: fact.heads,
      new: isNew,
    });
  });
}

/** Accepting renews the fact's citations, and rejecting retires it. A second answer follows the first. */
export async function applyAnswer(action: Action, answer: Answer): Promise<NextVersion[]> {
  const { workspace } = action;
  const { db } = workspace;
  const earlier = versionsFrom(db, answer.proposalId);
  const proposed = stateChange.parse(answer.change);
  const edits = proposed.edits.map((edit) => {
    const last = earlier.findLast(({ subject }) => subject === edit.subject);
    return last ? { ...edit, parents: [last.id] } : edit;
  });
  if (answer.accepted) {
    const { versions } = await kindNamed(workspace, STATE);
    return (await versions?.apply(action, { ...proposed, edits }, answer.proposalId)) ?? [];
  }
  // A fact that has changed since is not the one that was asked about. A rewording of it is.
  const asked = [...edits.flatMap(({ parents }) => parents), ...earlier.map(({ id }) => id)];
  const subjects = new Set([...edits, ...earlier].map(({ subject }) => addressOf(subject).id));
  return (await readEach(workspace, "memory", [...subjects]))
    .filter(({ value, heads }) => isInUse(value) && heads.every((id) => asked.includes(id)))
    .map((fact) => retirementOf(action, fact));
}

/** A person took it out of the inbox, where it stays out until the code changes again. */
function isDismissed({ status, withdrawals }: Review): boolean {
  return status === "withdrawn" && withdrawals.at(-1)?.actor !== WATCHER;
}

function editOf({ latest }: Review) {
  return (latest.payload.change as StateChange).edits[0];
}

function quotesOf(citations: Citation[]): string {
  return JSON.stringify(citations.map(({ quote }) => quote));
}
