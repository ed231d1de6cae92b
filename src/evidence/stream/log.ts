import * as z from "zod";
import { selectEvents } from "../../store/views/events.ts";
import type { Database, PlacedEvent, SqlValue } from "../../store/views/view.ts";
import { authored, authorship, idInput, paged, pageSize } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { daysView, positionsOfDays } from "./days-view.ts";
import { headlineOf } from "./wording.ts";

type Condition = [sql: string, ...values: SqlValue[]];

const ALL_POSITIONS = { first: 0, last: Number.MAX_SAFE_INTEGER };

export const eventSummary = authored.extend({
  position: z.int(),
  type: z.string(),
  subject: z.string(),
  headline: z.string(),
});

const time = z.string().refine((text) => !Number.isNaN(Date.parse(text)) && /^\d{4}-/.test(text), {
  error: "must be a date such as 2026-01-31, or a time such as 2026-01-31T09:00Z",
});

export const log = defineOperation({
  name: "log",
  summary: "List events, newest first",
  access: "read",
  anonymous: true,
  input: z.object({
    type: z.string().optional().describe("A type, or its first part, such as comment"),
    except: z.string().optional().describe("A type to leave out"),
    actor: z.string().optional().describe("An actor, its name alone, or its kind, such as agent"),
    subject: idInput.optional().describe("One proposal, document or record"),
    since: time.optional().describe("From this date or time"),
    until: time.optional().describe("Up to this date or time"),
    limit: pageSize(50).describe("How many to list"),
    before: z.int().optional().describe("The `next` of the page before"),
  }),
  output: z.object({ events: z.array(eventSummary), next: z.int().nullable() }),
  async run({ workspace }, { type, except, actor, subject, since, until, limit, before }) {
    const isTimed = since !== undefined || until !== undefined;
    const db = await workspace.db.including(...(isTimed ? [daysView] : []));
    const { first, last } = isTimed ? positionsOfDays(db, since, until) : ALL_POSITIONS;
    const conditions: Condition[] = [
      ["position BETWEEN ? AND ?", first, Math.min(last, (before ?? Infinity) - 1)],
    ];
    if (type) conditions.push(oneOf("type", typesNamed(db, type.toLowerCase())));
    if (except) conditions.push(not(oneOf("type", typesNamed(db, except.toLowerCase()))));
    if (actor) conditions.push(oneOf("actor", actorsNamed(db, actor.toLowerCase())));
    if (subject) conditions.push(["subject = ?", lookUp(db, subject).subject]);
    if (since) conditions.push(occurred(">=", since));
    if (until) conditions.push(occurred("<", until));

    // Left to choose, SQLite walks the whole log for the sake of its order.
    const narrowest = (subject && "subject") || (type && "type") || (actor && "actor");
    const index = narrowest ? `INDEXED BY events_by_${narrowest}` : "";
    const where = conditions.map(([sql]) => sql).join(" AND ");
    const events = selectEvents(
      db,
      `${index} WHERE ${where} ORDER BY position DESC LIMIT ?`,
      ...conditions.flatMap(([, ...values]) => values),
      limit + 1,
    );
    const { page, next } = paged(events, limit, ({ position }) => position);
    return { events: await Promise.all(page.map((event) => summarize(workspace, event))), next };
  },
});

export async function summarize(workspace: Workspace, event: PlacedEvent) {
  const { position, type, subject } = event;
  return {
    ...authorship(event),
    position,
    type,
    subject,
    headline: await headlineOf(workspace, event),
  };
}

function typesNamed(db: Database, name: string): string[] {
  return name.includes(".") ? [name] : namesStarting(db, "type", `${name}.`);
}

function actorsNamed(db: Database, name: string): string[] {
  return namesStarting(db, "actor", "").filter((actor) => {
    const [kind, ...rest] = actor.toLowerCase().split(":");
    return [actor.toLowerCase(), kind, rest.join(":")].includes(name);
  });
}

function oneOf(column: string, names: string[]): Condition {
  return [`${column} IN (SELECT value FROM json_each(?))`, JSON.stringify(names)];
}

function not([sql, ...values]: Condition): Condition {
  return [`NOT ${sql}`, ...values];
}

/** Steps from one name to the next in the index, past all events that repeat it. */
function namesStarting(db: Database, column: string, prefix: string): string[] {
  const nextAfter = (name: string) =>
    db.get<{ name: string | null }>(
      `SELECT min(${column}) AS name FROM events WHERE ${column} > ?`,
      name,
    )?.name;
  const names: string[] = [];
  for (let name = nextAfter(prefix); name?.startsWith(prefix); name = nextAfter(name)) {
    names.push(name);
  }
  return names;
}

function occurred(comparison: ">=" | "<", given: string): Condition {
  return [`julianday(occurred_at) ${comparison} julianday(?)`, new Date(given).toISOString()];
}
