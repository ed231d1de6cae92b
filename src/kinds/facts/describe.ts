import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { commentAdded, type Decision, lineRange, type Revision } from "../../review/events.ts";
import { findTarget } from "../../review/load.ts";
import { describeComments } from "../../review/threads.ts";
import { eventById } from "../../store/views/events.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import type { Staleness, Workspace } from "../../store/workspace/workspace.ts";
import { type Request, stateChange } from "../records/change.ts";
import { stateHeadsView } from "../records/heads-view.ts";
import { readCurrent } from "../records/read.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import { type Fact, isAlwaysTold, isInUse } from "./retire.ts";
import { headingOf, patternsOf } from "./rules/origins.ts";
import { FACT_PREFIX } from "./watched-view.ts";

/** A fact as every door shows it. */
export const factSummary = z.object({
  id: z.string(),
  text: z.string(),
  heading: z.string().optional().describe("Where it stands in its rule file"),
  patterns: z.array(z.string()).optional().describe("The files that its rule file applies it to"),
  citations: z.array(
    z.object({
      path: z.string(),
      lines: lineRange.nullable(),
      quote: z.string().nullable().describe("Null where the fact only concerns the path"),
    }),
  ),
  always: z.literal(true).optional().describe("Every agent is told it, whatever the topic"),
  stale: z.object({ reason: z.string(), proposalId: z.string().nullable() }).nullable(),
});
export type FactSummary = z.output<typeof factSummary>;

export function describeFact(fact: MemoryEntry, stale?: Map<string, Staleness>): FactSummary {
  const { id, summary, content, citations = [] } = fact;
  const [heading, patterns] = [headingOf(fact), patternsOf(fact)];
  return {
    id,
    text: content || summary,
    ...(heading && { heading }),
    ...(patterns.length > 0 && { patterns }),
    citations: citations.map(({ path, lines = null, quote = null }) => ({ path, lines, quote })),
    ...(isAlwaysTold(fact) && { always: true }),
    stale: stale?.get(id) ?? null,
  };
}

/** Those of the events that are comments, in the order given. */
export async function commentsAmong({ db, ledger }: Workspace, ids: readonly string[]) {
  const comments = ids
    .map((id) => eventById(db, id))
    .filter((each) => isOfType(each, commentAdded));
  const described = comments.map(async (comment) => {
    const found = await describeComments(db, ledger, comment.subject, [comment]);
    return found.map(({ id, revisionId, body, path, lines, quote, occurredAt }) => {
      return { id, proposalId: comment.subject, revisionId, body, path, lines, quote, occurredAt };
    });
  });
  return (await Promise.all(described)).flat();
}

/** Takes a fact's id or a unique start of it, with or without `fact.`, or its proposal's id. */
export async function findFact(workspace: Workspace, given: string): Promise<Fact> {
  const fact =
    (await readCurrent(workspace, "memory", given)) ??
    (await readCurrent(workspace, "memory", await idBehind(workspace, given)));
  if (fact && isInUse(fact.value)) return fact;
  return fail(
    "NOT_FOUND",
    fact ? `${fact.id} is retired.` : `"${given}" is not an accepted fact.`,
    "`countersign fact list` shows those in use.",
  );
}

/** The fact that a revision would make. One that it replaces comes after it. */
export async function proposedFact({ ledger }: Workspace, { subject, payload }: Revision) {
  const { edits = [] } = stateChange.safeParse(payload.change).data ?? {};
  const edit = edits.find((each) => each.subject.startsWith(FACT_PREFIX));
  const entry = await ledger.findJson<MemoryEntry>(edit?.content.body);
  if (edit && entry) return { entry, parents: edit.parents };
  return fail(
    "NOT_FOUND",
    `${shortId(subject)} proposes no fact that can be read.`,
    `\`countersign show ${shortId(subject)}\` shows what it is.`,
  );
}

/** The fact as a decision reworded it: under the proposed id, or one that follows from the new words. */
export async function rewordedIn(
  { ledger }: Workspace,
  { payload }: Decision,
  proposed: MemoryEntry,
) {
  const requests = await ledger.findJson<Request[]>(stateChange.parse(payload.amended).requests);
  const facts = (requests ?? []).flatMap((each) => (each.type === "memory" ? each.memory : []));
  return facts.findLast(({ id }) => id === proposed.id || id.startsWith("fact.")) ?? proposed;
}

async function idBehind(workspace: Workspace, given: string): Promise<string> {
  const db = await workspace.db.including(stateHeadsView);
  const start = `fact.${given.toLowerCase().replace(/^fact\./, "")}`;
  const [one, other] = db.all<{ id: string }>(
    "SELECT DISTINCT id FROM state_heads WHERE collection = 'memory' AND id BETWEEN ? AND ? LIMIT 2",
    start,
    `${start}~`,
  );
  if (one && other) {
    const message = `"${given}" starts more than one id, such as ${one.id} and ${other.id}.`;
    fail("INVALID_INPUT", message, "Type more of the id.");
  }
  if (one) return one.id;
  const target = await findTarget(workspace, given).catch(() => undefined);
  return target ? (await proposedFact(workspace, target.revision)).entry.id : given;
}
