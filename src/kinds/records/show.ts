import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { loadReview, SETTLING_TYPES } from "../../review/load.ts";
import { findEvidence } from "../../review/propose.ts";
import { unreplaced, waitsForPerson } from "../../review/settle.ts";
import { headsOf, versionsAppendedBy } from "../../review/versions.ts";
import type { TextRef } from "../../store/ledger/content.ts";
import { eventById } from "../../store/views/events.ts";
import type { PlacedEvent, View } from "../../store/views/view.ts";
import { authored, authorship, idInput } from "../../store/workspace/fields.ts";
import { defineOperation, invoke } from "../../store/workspace/operation.ts";
import type { Caller, Reading, Target, Workspace } from "../../store/workspace/workspace.ts";
import {
  addressOf,
  collection,
  STATE,
  type StateContent,
  type StateVersion,
} from "./collections.ts";
import { describeQueued, openTrigger } from "./commit/operations.ts";
import { openRollupsOf } from "./commit/queue.ts";
import { citedRef, describeRefs } from "./evidence.ts";
import { versionsBefore } from "./journal.ts";
import { findSubject, staleAmong, staleness } from "./read.ts";
import { citedBy } from "./record.ts";
import { type Fields, fields, texts, time } from "./schema/fields.ts";

/** The proposals that wait on each subject. Decided ones leave, so a long history costs nothing. */
export const stateProposalsView: View = {
  name: "state_proposals",
  version: 1,
  types: SETTLING_TYPES,
  tables: {
    state_proposals: `
      CREATE TABLE state_proposals (
        subject TEXT, position INTEGER, proposal TEXT, title TEXT, PRIMARY KEY (subject, position)
      ) WITHOUT ROWID;
      CREATE INDEX state_proposals_by_proposal ON state_proposals (proposal)`,
  },
  hashed: ["SELECT subject, proposal FROM state_proposals ORDER BY subject, proposal"],
  fold: (events) => (db) => {
    for (const id of new Set(events.map(({ subject }) => subject))) {
      db.run("DELETE FROM state_proposals WHERE proposal = ?", id);
      const review = loadReview(db, id);
      if (review?.latest.payload.kind !== STATE || !waitsForPerson(review)) continue;
      const { latest, heads } = review;
      const sql = "REPLACE INTO state_proposals SELECT ?, position, ?, ? FROM events WHERE id = ?";
      for (const { subject } of heads.flatMap(({ payload }) => payload.bases ?? [])) {
        db.run(sql, subject, id, latest.payload.title, latest.id);
      }
    }
  },
};

const MOST_LISTED = 50;

export const itemInput = z.object({
  id: idInput,
  collection: collection.optional().describe("Needed only where two collections share the id"),
});

export const show = defineOperation({
  name: "state.show",
  summary: "Read a record as it stands, or as it stood at any earlier point",
  access: "read",
  input: itemInput.extend({
    at: z.string().trim().min(1).optional().describe("A version, an event, a day or a time"),
  }),
  output: z.object({
    id: z.string(),
    collection,
    state: fields,
    versionId: z.string(),
    version: authored,
    current: z.boolean(),
    heads: texts.describe("More than one compete"),
    stale: staleness,
    evidence: z.array(citedRef).describe("The latest that it cites, journal entries aside"),
    proposals: z.array(z.object({ id: z.string(), title: z.string() })).describe("Those that wait"),
    rollups: z.array(openTrigger),
  }),
  async run({ workspace }, { id, collection, at }) {
    const { db } = workspace;
    const subject = findSubject(db, id, collection);
    const stale = await staleAmong(workspace, [subject]);
    const now = headsOf<StateContent>(db, subject);
    const heads = at ? headsAt(workspace, subject, at) : now;
    const version = heads.findLast(({ payload }) => payload.content);
    if (!version?.payload.content) {
      const why = at ? `did not exist at ${at}` : "is no longer in use";
      return fail(
        "NOT_FOUND",
        `${id} ${why}.`,
        `\`countersign state history ${id}\` lists its versions.`,
      );
    }
    const state = await workspace.ledger.json<Fields>(version.payload.content.body);
    const refs = citedBy(state);
    const rollups = await openRollupsOf(workspace, subject);
    return {
      ...addressOf(subject),
      state,
      versionId: version.id,
      version: authorship(version),
      current: now.some((head) => head.id === version.id),
      heads: heads.map((head) => head.id),
      stale: stale.get(subject) ?? null,
      evidence: await describeRefs(workspace, refs.slice(-MOST_LISTED), version),
      proposals: await waitingOn(workspace, subject),
      rollups: await describeQueued(workspace, rollups.slice(0, MOST_LISTED)),
    };
  },
});

async function waitingOn({ db, ledger }: Workspace, subject: string) {
  const rows = (await db.including(stateProposalsView)).all<{ id: string; title: TextRef }>(
    "SELECT proposal AS id, title FROM state_proposals WHERE subject = ? ORDER BY position LIMIT ?",
    subject,
    MOST_LISTED,
  );
  return Promise.all(rows.map(async ({ id, title }) => ({ id, title: await ledger.text(title) })));
}

export async function read(caller: Caller, target: Target): Promise<Reading | undefined> {
  if ("version" in target) return undefined;
  const id = "name" in target ? target.name : target.subject;
  const shown = await invoke(show, caller, { id });
  const { collection, versionId, heads, stale, proposals, state } = shown;
  return {
    about: { collection, versionId, heads: heads.length > 1 && heads, stale, proposals },
    content: state,
  };
}

const DAY = /^\d{4}-\d\d-\d\d$/;

/** A subject's heads as they were at a version, after an event, or at a time. */
function headsAt(workspace: Workspace, subject: string, point: string): StateVersion[] {
  const { db } = workspace;
  const versions = versionsBefore(db, subject).reverse();
  const headsAmong = (isEarlier: (version: PlacedEvent) => boolean) =>
    unreplaced(versions.filter(isEarlier), ({ payload }) => payload.parents);
  if (!/^[0-9a-f]+$/i.test(point)) {
    const moment = momentOf(point);
    return headsAmong(({ occurredAt }) => Date.parse(occurredAt) <= moment);
  }

  const [id = ""] = findEvidence(workspace, [point]);
  const own = versions.filter((version) => version.id === id);
  const event = eventById(db, id);
  if (!event || own.length > 0) return own;
  // A decision and its versions are one commit, though they follow it in the log.
  const last = versionsAppendedBy(db, event).at(-1)?.position ?? 0;
  return headsAmong(({ position }) => position <= Math.max(event.position, last));
}

/** A day alone stands for its end, in UTC. */
function momentOf(point: string): number {
  const parsed = time.safeParse(DAY.test(point) ? `${point}T23:59:59.999Z` : point);
  if (parsed.success) return Date.parse(parsed.data);
  return fail(
    "INVALID_INPUT",
    `"${point}" is neither an id nor a time.`,
    "Give a version or event id, a day such as 2026-04-28, or a time with its zone such as 2026-04-28T16:05:00Z.",
  );
}
