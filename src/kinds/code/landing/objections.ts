import { memoize } from "../../../base/memoize.ts";
import {
  type Decision,
  type DecisionValue,
  decisionMade,
  type Revision,
} from "../../../review/events.ts";
import { findTarget, type Target } from "../../../review/load.ts";
import {
  hasRejectedFiles,
  rejectedWithin,
  rejectionsView,
} from "../../../review/rejections-view.ts";
import { decisionsOn, isAcceptance } from "../../../review/settle.ts";
import { filesIn } from "../../../review/texts.ts";
import { eventById, eventsOf, selectEvents } from "../../../store/views/events.ts";
import type { Database } from "../../../store/views/view.ts";
import { isPerson } from "../../../store/workspace/actor.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { codeChange } from "../schema.ts";
import type { Worktree } from "../worktree.ts";
import type { Accepted } from "./accepted.ts";
import { readEdits } from "./accepted-view.ts";
import { acceptedLike, hasLanded, isCopyOf } from "./overruled.ts";

/**
 * An objection goes against an accepted revision without showing in its status: the rejection of a
 * copy or of a later round, or a person's refusal that lacks the signature which is required. It is
 * settled once either decision says that it follows the other, and never by a time or an arrival.
 */

/** The decisions that a new one with this value is made in knowledge of. */
export async function opposedBy(workspace: Workspace, revisionId: string, value: DecisionValue) {
  const target = await findTarget(workspace, revisionId);
  if (isAcceptance(value)) return (await objectionFinder(workspace)).everMade(target);
  const accepted = value === "rejected" ? await acceptedLike(workspace, target) : [];
  return accepted.flatMap(({ review, revision }) => decisionsOn(review, revision));
}

export async function objectionsTo(workspace: Workspace, worktree: Worktree, accepted: Accepted) {
  return (await objectionFinder(workspace)).unsettled(accepted, worktree);
}

export async function objectionFinder(workspace: Workspace) {
  const { ledger } = workspace;
  const db = await workspace.db.including(rejectionsView(workspace));
  const where = "INDEXED BY events_discounted WHERE NOT counts AND type = ?";
  const unverified = selectEvents<Decision["payload"]>(db, where, decisionMade.type);
  const refusals = unverified.filter(
    ({ actor, payload }) => isPerson(actor) && !isAcceptance(payload.value),
  );
  const revisionOf = ({ payload }: Decision) =>
    eventById<Revision["payload"]>(db, payload.revision);
  const refused = refusals.filter(isRejection).flatMap((each) => revisionOf(each) ?? []);
  const editsOf = memoize(
    ({ id }) => id,
    (revision: Revision) => readEdits(ledger, revision),
  );

  async function rejectedCopies(revision: Revision) {
    const files = hasRejectedFiles(db) ? await filesIn(workspace, revision) : [];
    const copies = [];
    for (const other of [...(await rejectedWithin(db, files ?? [])), ...refused]) {
      const [own, theirs] = [await editsOf(revision), await editsOf(other)];
      if (own && theirs && isCopyOf(own, theirs)) copies.push(other);
    }
    return copies;
  }

  /** Also those that were replaced here, since the replacement may not count in another clone. */
  async function everMade(target: Pick<Target, "review" | "revision">): Promise<Decision[]> {
    const { id } = target.revision;
    const others = [...(await rejectedCopies(target.revision)), ...laterRounds(target)];
    const rejections = others
      .filter((other) => other.id !== id)
      .flatMap((other) =>
        [...eventsOf(db, other.subject, decisionMade), ...refusals].filter(
          (each) => isRejection(each) && each.payload.revision === other.id,
        ),
      );
    const all = [...refusals.filter(({ payload }) => payload.revision === id), ...rejections];
    return [...new Map(all.map((each) => [each.id, each])).values()];
  }

  /** A stricter rule for signatures must not let more through, so it silences no refusal. */
  async function isHeard({ id }: Decision): Promise<boolean> {
    const event = refusals.some((each) => each.id === id) && (await ledger.findById(id));
    if (!event) return true;
    const trust = await workspace.trust.current();
    const { signature } = await trust.provenanceOf(event);
    // Where passkeys are required, nobody need have enrolled the key that a terminal signs with.
    const needsNoKey = !event.arrival || trust.passkeys.required;
    return signature === "valid" || (signature !== "invalid" && needsNoKey);
  }

  /** Those that a person has yet to settle. */
  async function unsettled(accepted: Accepted, worktree: Worktree): Promise<Decision[]> {
    const acceptances = decisionsOn(accepted.review, accepted.revision);
    const found = [];
    for (const objection of await everMade(accepted)) {
      if (acceptances.some((each) => follows(each, objection))) continue;
      if (isReplaced(db, objection, unverified) || !(await isHeard(objection))) continue;
      if (objection.payload.revision !== accepted.revision.id) {
        // A rejection that knew of the acceptance has replaced it, unless it had landed.
        if (acceptances.some((each) => follows(objection, each))) continue;
        const rejected = codeChange.safeParse(revisionOf(objection)?.payload.change).data;
        if (await hasLanded(workspace, worktree, accepted, rejected)) continue;
      }
      found.push(objection);
    }
    return found;
  }

  return { everMade, unsettled };
}

const isRejection = ({ payload }: Decision) => payload.value === "rejected";

const follows = ({ payload }: Decision, { id }: Decision) => payload.follows?.includes(id);

/** Those that it does not supersede, so also the ones that compete with it. */
function laterRounds({ review, revision }: Pick<Target, "review" | "revision">): Revision[] {
  const earlier = new Set([revision.id]);
  for (const id of earlier) {
    const round = review.revisions.find((each) => each.id === id);
    for (const before of round?.payload.supersedes ?? []) earlier.add(before);
  }
  return review.revisions.filter(({ id }) => !earlier.has(id));
}

/** By a decision that counts, also through others that do not. */
function isReplaced(db: Database, { id, subject }: Decision, unverified: Decision[]): boolean {
  const counted = eventsOf(db, subject, decisionMade);
  const replaced = new Set(counted.flatMap(({ payload }) => payload.replaces));
  for (const each of replaced) {
    const decision = unverified.find((other) => other.id === each);
    for (const earlier of decision?.payload.replaces ?? []) replaced.add(earlier);
  }
  return replaced.has(id);
}
