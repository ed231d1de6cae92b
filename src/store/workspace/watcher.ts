import { fail, hasCode } from "../../base/errors.ts";
import type { LedgerEvent } from "../ledger/event.ts";
import { type Found, lookUp } from "./lookup.ts";
import type { DraftRevision, Watcher, Workspace } from "./workspace.ts";

export async function staleSubjects(workspace: Workspace, among?: readonly string[]) {
  const found = workspace.watchers.map(async (each) => each.stale?.(workspace, among));
  return new Map((await Promise.all(found)).flatMap((stale) => [...(stale ?? [])]));
}

export async function draftRevisions(workspace: Workspace, idPrefix?: string) {
  const found = workspace.watchers.map((each) => each.drafts(workspace, idPrefix));
  return (await Promise.all(found)).flat();
}

/** Makes the draft's content readable, and lets a write refer to it. */
export async function openDraft({ ledger }: Workspace, draft: DraftRevision | undefined) {
  const held = await draft?.load();
  return held && ledger.held.add(held);
}

/** The watcher that answers for a revision after it is recorded. */
export function watcherOf({ watchers }: Workspace, { actor }: LedgerEvent): Watcher | undefined {
  return watchers.find((each) => each.actor === actor && each.apply);
}

/** As `lookUp`, but it also finds a draft. */
export async function lookUpWithDrafts(workspace: Workspace, given: string): Promise<Found> {
  try {
    return lookUp(workspace.db, given);
  } catch (error) {
    const prefix = given.trim().toLowerCase();
    const [draft, other] = hasCode(error, "NOT_FOUND")
      ? await draftRevisions(workspace, prefix)
      : [];
    if (!draft) throw error;
    if (other) fail("INVALID_INPUT", `"${given}" starts more than one id.`, "Type more of the id.");
    const event = draft.revisionId?.startsWith(prefix)
      ? await openDraft(workspace, draft)
      : undefined;
    return { subject: draft.proposalId, event };
  }
}
