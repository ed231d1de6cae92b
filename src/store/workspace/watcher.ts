import { fail, hasCode } from "../../base/errors.ts";
import type { LedgerEvent } from "../ledger/event.ts";
import type { HeldEvent } from "../ledger/held.ts";
import type { Database } from "../views/view.ts";
import type { Action } from "./action.ts";
import type { NextVersion } from "./kind.ts";
import { type Found, lookUp } from "./lookup.ts";
import type { Workspace } from "./workspace.ts";

/**
 * For subjects that rest on something outside the ledger. A watcher finds those that have gone
 * stale, and drafts a revision for each. It appends nothing: a draft is listed and read like any
 * revision, and is recorded only together with the first event that refers to it.
 */
export interface Watcher {
  /** The author of its drafts. */
  actor: string;
  /** By subject: among those given, or else among all. */
  stale(workspace: Workspace, among?: readonly string[]): Promise<Map<string, Staleness>>;
  /** All that apply now, or those whose proposal or revision has an id that starts so. */
  drafts(workspace: Workspace, idPrefix?: string): Promise<DraftRevision[]>;
  /** The versions that a decision on one of its revisions appends. A rejection may have some too. */
  apply(action: Action, answer: Answer): Promise<NextVersion[]>;
}

export interface Staleness {
  reason: string;
  /** The proposal that asks a person to reconfirm it, while one is open. */
  proposalId: string | null;
}

export interface DraftRevision {
  proposalId: string;
  revisionId: string;
  kind: string;
  /** Its place among the drafts. */
  order: number;
  load(): HeldEvent;
}

export interface Answer {
  proposalId: string;
  change: unknown;
  accepted: boolean;
}

export async function staleSubjects(workspace: Workspace, among?: readonly string[]) {
  const found = await Promise.all(workspace.watchers.map((each) => each.stale(workspace, among)));
  return new Map(found.flatMap((stale) => [...stale]));
}

export async function draftRevisions(workspace: Workspace, idPrefix?: string) {
  const found = workspace.watchers.map((each) => each.drafts(workspace, idPrefix));
  return (await Promise.all(found)).flat();
}

/** Makes the draft's content readable, and lets a write refer to it. */
export function openDraft({ ledger }: Workspace, draft: DraftRevision): LedgerEvent {
  return ledger.held.add(draft.load());
}

export function watcherOf({ watchers }: Workspace, { actor }: LedgerEvent): Watcher | undefined {
  return watchers.find((each) => each.actor === actor);
}

/** As `lookUp`, but it also finds a draft. */
export async function lookUpWithDrafts(
  workspace: Workspace,
  given: string,
  db: Database,
): Promise<Found> {
  try {
    return lookUp(db, given);
  } catch (error) {
    const prefix = given.trim().toLowerCase();
    const [draft, other] = hasCode(error, "NOT_FOUND")
      ? await draftRevisions(workspace, prefix)
      : [];
    if (!draft) throw error;
    if (other) fail("INVALID_INPUT", `"${given}" starts more than one id.`, "Type more of the id.");
    const event = draft.revisionId.startsWith(prefix) ? openDraft(workspace, draft) : undefined;
    return { subject: draft.proposalId, event };
  }
}
