import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { ID_PATTERN } from "../../base/ids.ts";
import { eventsListing, sourceEventById } from "../../evidence/ingest/read.ts";
import { eventSummary } from "../../evidence/stream/log.ts";
import { summarizeEvents } from "../../evidence/stream/summaries.ts";
import { loadReview } from "../../review/load.ts";
import { findEvidence } from "../../review/propose.ts";
import { headsOf } from "../../review/versions.ts";
import { eventById } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import {
  collection,
  STATE,
  type StateContent,
  type StateVersion,
  subjectOf,
} from "./collections.ts";
import { readCurrent } from "./read.ts";

export const citedRef = z.object({
  ref: z.string(),
  event: eventSummary.nullable().describe("What the ref names in this ledger, if anything"),
});

/**
 * The event behind a ref: an event's id, a source event's id or source ref, a record or a fact.
 * Where the ref has named several in turn, it is the one that `version` rested on, else the latest.
 */
export async function eventBehind(workspace: Workspace, ref: string, version?: StateVersion) {
  const { db } = workspace;
  if (ID_PATTERN.test(ref) && eventById(db, ref)) return ref;
  const observed = await sourceEventById(workspace, ref);
  if (observed) return observed.eventId;
  const listing = await eventsListing(workspace, ref);
  const named = listing.length > 0 ? listing : await versionsNamed(workspace, ref);
  return version && named.length > 1 ? citedByAncestor(db, version, named) : named.at(-1)?.id;
}

interface Placed {
  id: string;
  position: number;
}

async function versionsNamed(workspace: Workspace, id: string): Promise<Placed[]> {
  const item =
    (await readCurrent(workspace, "record", id)) ?? (await readCurrent(workspace, "memory", id));
  if (!item) return [];
  const { subject, type, id: current } = item.version;
  return workspace.db.all<Placed>(
    "SELECT id, position FROM events WHERE subject = ? AND type = ? AND counts ORDER BY id = ?, position",
    subject,
    type,
    current,
  );
}

/** A version keeps its parents' refs, so the nearest ancestor that names one of the events decides. */
function citedByAncestor(db: Database, version: StateVersion, named: Placed[]): string | undefined {
  const ids = new Set(named.map(({ id }) => id));
  const ancestors = new Set([version.id]);
  let earliest = Infinity;
  for (const id of ancestors) {
    const ancestor = eventById<StateVersion["payload"]>(db, id);
    if (!ancestor) continue;
    const found = ancestor.payload.evidence.findLast((each) => ids.has(each));
    if (found) return found;
    earliest = Math.min(earliest, ancestor.position);
    for (const parent of ancestor.payload.parents) ancestors.add(parent);
  }
  // An imported version names no events: it rests on what the ref named when it arrived.
  return (named.findLast(({ position }) => position < earliest) ?? named[0])?.id;
}

/** What someone typed as evidence, with the ref that a journal keeps for it. */
export async function cite(workspace: Workspace, given: string) {
  const named = await eventBehind(workspace, given);
  if (named) return { ref: given, eventId: named };
  const [eventId = given] = findEvidence(workspace, [given]);
  return { ref: eventId, eventId };
}

export function describeRefs(workspace: Workspace, refs: readonly string[], version: StateVersion) {
  const described = refs.map(async (ref) => {
    const id = await eventBehind(workspace, ref, version);
    const [event = null] = await summarizeEvents(workspace, [id ?? ""]);
    return { ref, event };
  });
  return Promise.all(described);
}

export const follow = defineOperation({
  name: "state.follow",
  summary: "Find what a ref in a record or a brief names in this ledger",
  access: "read",
  input: z.object({
    ref: idInput,
    from: idInput.optional().describe("The record or fact that cites it"),
  }),
  output: z.object({ kind: z.enum([STATE, "proposal", "event"]), id: z.string() }),
  async run({ workspace }, { ref, from = "" }) {
    const { db } = workspace;
    const subject = collection.options
      .map((name) => subjectOf(name, ref))
      .find((each) => headsOf(db, each).length > 0);
    if (subject) return { kind: STATE, id: subject } as const;
    if (loadReview(db, ref)) return { kind: "proposal", id: ref } as const;
    const citing = collection.options.flatMap((name) =>
      headsOf<StateContent>(db, subjectOf(name, from)),
    );
    const id = await eventBehind(workspace, ref, citing.at(-1));
    if (id) return { kind: "event", id } as const;
    return fail(
      "NOT_FOUND",
      `Nothing in this ledger is called "${ref}".`,
      "If it is a source's ref, `countersign ingest` the event that carries it.",
    );
  },
});
