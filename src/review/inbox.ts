import * as z from "zod";
import { countOf } from "../store/views/events.ts";
import type { Database } from "../store/views/view.ts";
import { kindNamed, requireKind } from "../store/workspace/feature.ts";
import { paged, pageSize } from "../store/workspace/fields.ts";
import { overlap } from "../store/workspace/landing-status.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import { draftRevisions, openDraft } from "../store/workspace/watcher.ts";
import type { Call, DraftRevision, Workspace } from "../store/workspace/workspace.ts";
import { blockedAgents } from "./blocked.ts";
import { checkResults } from "./check-results.ts";
import { commentAdded, type Revision } from "./events.ts";
import { filteredIds, inboxFilter } from "./inbox-filter.ts";
import { loadReviews } from "./load.ts";
import { isOvertaken } from "./overtaken.ts";
import { type InboxItem, inboxItem } from "./schema.ts";
import { isFinished, type Review } from "./settle.ts";

const listedItem = inboxItem.extend({
  blocked: z.array(z.string()).describe("The agents that wait on it right now"),
  overtaken: z.boolean().describe("Its base has moved on, so it can no longer be accepted"),
  overlaps: z.array(overlap).describe("Other proposals that change the same lines"),
});
export type ListedItem = z.output<typeof listedItem>;

export const inbox = defineOperation({
  name: "inbox",
  summary:
    "List what waits for a person: blocking questions, what an agent waits on, then the oldest",
  access: "read",
  anonymous: true,
  input: z.object({
    all: z.boolean().default(false).describe("Every proposal instead, newest first"),
    toLand: z.boolean().default(false).describe("What is accepted and has not landed instead"),
    kind: z.string().optional().describe("Only code, document or state"),
    ...inboxFilter.shape,
    limit: pageSize(100).describe("How many to list"),
    after: z
      .string()
      .regex(/^\d{1,15}(-\d{1,15})*$/, "must be the `next` of the page before")
      .optional()
      .describe("The `next` of the page before"),
  }),
  output: z.object({
    items: z.array(listedItem),
    next: z.string().nullable(),
    waiting: z.int(),
    landsOn: z
      .string()
      .nullable()
      .optional()
      .describe("With `toLand`, the branch that `land` moves"),
  }),
  async run(call, { all, toLand, kind, limit, after, ...filter }) {
    const { workspace } = call;
    if (kind !== undefined) await requireKind(workspace, kind);
    const { db } = workspace;
    const drafts = await draftRevisions(workspace);
    const blocked = await blockedAgents(workspace);
    const passing = await filteredIds(workspace, drafts, filter);
    const draftOf = new Map(drafts.map((draft) => [draft.proposalId, draft]));
    const range = {
      drafts: asRows(drafts),
      kind: kind ?? null,
      passing: passing ? JSON.stringify(passing) : null,
      limit,
      after: after?.split("-").map(Number) ?? [],
    };
    const landing = toLand ? await landingPage(call, range, passing) : undefined;
    const { page, next } =
      landing ??
      (all || filter.status ? newestPage(db, range) : waitingPage(db, range, [...blocked.keys()]));
    const ids = page.map(({ id }) => id);
    const opened = ids.map((id) => openDraft(workspace, draftOf.get(id)));
    const reviews = loadReviews(db, ids, await Promise.all(opened));
    const overlaps = await overlapsOf(workspace, reviews);
    const items = reviews.map(async (review) => ({
      ...(await describeItem(workspace, review)),
      blocked: blocked.get(review.id) ?? [],
      overtaken: isOvertaken(db, review),
      overlaps: overlaps?.get(review.id) ?? [],
    }));
    return {
      items: await Promise.all(items),
      next,
      waiting: countWaiting(db, drafts),
      ...(landing && { landsOn: landing.branch }),
    };
  },
});

/** In the order of landing. The key is how many were listed before. */
async function landingPage(
  call: Call,
  { kind, limit, after: [from = 0] }: Range,
  passing?: string[],
) {
  const { landing } = await kindNamed(call.workspace, kind ?? "code");
  const { ids = [], branch = null } = (await landing?.toLand(call)) ?? {};
  const rows = ids.filter((id) => passing?.includes(id) ?? true).map((id) => ({ id }));
  return {
    ...paged(rows.slice(from, from + limit + 1), limit, () => String(from + limit)),
    branch,
  };
}

async function overlapsOf(workspace: Workspace, reviews: Review[]) {
  const ids = reviews
    .filter(({ latest, status }) => latest.payload.kind === "code" && !isFinished(status))
    .map(({ id }) => id);
  if (ids.length === 0) return undefined;
  return (await kindNamed(workspace, "code")).landing?.overlaps(workspace, ids);
}

/** Drafts have no position in the log, and count as newer than all that has. */
const DRAFTS_FROM = 10 ** 14;

/** The recorded proposals, and the drafted ones, which are the first parameter. */
const LISTED = `(
  SELECT id, kind, waiting, position FROM proposals
  UNION ALL SELECT value ->> 0, value ->> 1, 1, value ->> 2 FROM json_each(?)
  WHERE NOT EXISTS (SELECT 1 FROM proposals WHERE proposals.id = value ->> 0))`;

const PASSES = "kind = coalesce(?, kind) AND (? ISNULL OR id IN (SELECT value FROM json_each(?)))";

function asRows(drafts: DraftRevision[]): string {
  return JSON.stringify(
    drafts.map((each) => [each.proposalId, each.kind, DRAFTS_FROM + each.order]),
  );
}

export function countWaiting(db: Database, drafts: DraftRevision[]): number {
  return countOf(db, `${LISTED} WHERE waiting`, asRows(drafts));
}

interface Range {
  drafts: string;
  kind: string | null;
  /** The ids that pass the filter, if there is one. */
  passing: string | null;
  limit: number;
  after: number[];
}

interface Row {
  id: string;
  position: number;
}

function newestPage(db: Database, { drafts, kind, passing, limit, after: [before] }: Range) {
  const rows = db.all<Row>(
    `SELECT id, position FROM ${LISTED} WHERE ${PASSES} AND position < ?
      ORDER BY position DESC LIMIT ?`,
    drafts,
    kind,
    passing,
    passing,
    before ?? Number.MAX_SAFE_INTEGER,
    limit + 1,
  );
  return paged(rows, limit, ({ position }) => String(position));
}

/**
 * Agents start and stop waiting between two pages. So the key holds how far the list got by age,
 * then the positions that were listed ahead of their turn, and no item is missed or repeated.
 */
function waitingPage(db: Database, range: Range, blockedIds: string[]) {
  const { drafts, kind, passing, limit, after } = range;
  const [reached = 0, ...ahead] = after;
  const asking = db
    .all<{ id: string }>("SELECT id FROM proposals WHERE asking")
    .map(({ id }) => id);
  const urgent = [...asking, ...blockedIds];
  const select = (among: "IN" | "NOT IN", ids: string[]) => {
    if (among === "IN" && ids.length === 0) return [];
    return db.all<Row>(
      `SELECT id, position FROM ${LISTED}
        WHERE id ${among} (SELECT value FROM json_each(?)) AND waiting AND ${PASSES}
          AND position > ? AND position NOT IN (SELECT value FROM json_each(?))
        ORDER BY position LIMIT ?`,
      drafts,
      JSON.stringify(ids),
      kind,
      passing,
      passing,
      reached,
      JSON.stringify(ahead),
      limit + 1,
    );
  };
  const rows = [
    ...select("IN", asking),
    ...select(
      "IN",
      blockedIds.filter((id) => !asking.includes(id)),
    ),
    ...select("NOT IN", urgent),
  ];
  return paged(rows, limit, (last) => {
    const byAge = urgent.includes(last.id) ? reached : last.position;
    const listed = [...ahead, ...rows.slice(0, limit).map(({ position }) => position)];
    return [byAge, ...listed.filter((position) => position > byAge)].join("-");
  });
}

async function describeItem(workspace: Workspace, review: Review): Promise<InboxItem> {
  const { db, ledger } = workspace;
  const { id, status, latest, openQuestions } = review;
  return {
    id,
    kind: latest.payload.kind,
    title: await ledger.text(latest.payload.title),
    status,
    revisionId: latest.id,
    revisionCount: review.revisions.length,
    actor: latest.actor,
    occurredAt: latest.occurredAt,
    origin: await ledger.text(latest.payload.origin),
    size: latest.payload.size ?? null,
    commentCount: countOf(db, "events WHERE subject = ? AND type = ?", id, commentAdded.type),
    openQuestions: openQuestions.length,
    blockingQuestions: openQuestions.filter(({ payload }) => payload.blocking).length,
    checks: await tallyChecks(workspace, latest),
  };
}

async function tallyChecks(workspace: Workspace, revision: Revision) {
  const results = [...(await checkResults(workspace, revision)).values()];
  const passed = results.filter(Boolean).length;
  return { passed, failed: results.length - passed };
}
