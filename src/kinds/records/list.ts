import * as z from "zod";
import { paged, pageSize } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { collection, headlineOf, subjectOf } from "./collections.ts";
import { stateHeadsView } from "./heads-view.ts";
import { readCurrent, staleAmong, staleness } from "./read.ts";
import { citationsIn } from "./schema/memory.ts";
import { family } from "./schema/record.ts";

const MOST_COUNTS = 200;

const place = { family: z.string().nullable(), status: z.string().nullable() };

const count = z.object({ ...place, count: z.int() });

const item = z.object({
  id: z.string(),
  ...place,
  summary: z.string(),
  paths: z.array(z.string()).describe("The files that a fact cites or concerns"),
  versionId: z.string(),
  changedAt: z.string().nullable(),
  disputed: z.boolean().describe("Several versions compete"),
  stale: staleness,
});

export const list = defineOperation({
  name: "state.list",
  summary: "List records, facts, approved actions, personas or policies, by id",
  access: "read",
  input: z.object({
    collection: collection.default("record").describe("Where to look"),
    family: z.string().toLowerCase().pipe(family).optional().describe("Only this primary family"),
    status: z.string().optional().describe("Only this status"),
    limit: pageSize(50).describe("How many to list"),
    after: z.string().default("").describe("`next` from an earlier page"),
  }),
  output: z.object({ items: z.array(item), next: z.string().nullable() }),
  async run({ workspace }, { collection, family, status, limit, after }) {
    const db = await workspace.db.including(stateHeadsView);
    const filters = Object.entries({ collection, family, status }).flatMap(([column, value]) =>
      value === undefined ? [] : { column, value },
    );
    const rows = db.all<Pick<z.output<typeof item>, "id" | "family" | "status" | "versionId">>(
      `SELECT id, family, status, version AS versionId FROM state_heads
       WHERE ${filters.map(({ column }) => `${column} = ?`).join(" AND ")} AND id > ?
       GROUP BY id ORDER BY id LIMIT ?`,
      ...filters.map(({ value }) => value),
      after,
      limit + 1,
    );
    const { page, next } = paged(rows, limit, ({ id }) => id);
    const subjects = page.map(({ id }) => subjectOf(collection, id));
    const stale = await staleAmong(workspace, subjects);
    const items = page.map(async (row) => {
      const current = await readCurrent(workspace, collection, row.id);
      return {
        ...row,
        summary: current ? headlineOf(current.value) : "[content unavailable]",
        paths: [...new Set(citationsIn(current?.value).map(({ path }) => path))],
        changedAt: current?.version.occurredAt ?? null,
        disputed: (current?.heads.length ?? 0) > 1,
        stale: stale.get(subjectOf(collection, row.id)) ?? null,
      };
    });
    return { items: await Promise.all(items), next };
  },
});

export const counts = defineOperation({
  name: "state.counts",
  summary: "Count a collection by family and status, the largest groups first",
  access: "read",
  input: z.object({ collection: collection.default("record") }),
  output: z.object({ counts: z.array(count) }),
  async run({ workspace }, input) {
    const db = await workspace.db.including(stateHeadsView);
    const sql = `SELECT nullif(family, '') AS family, nullif(status, '') AS status, count FROM state_counts AS it
      WHERE collection = ? AND count > 0 ORDER BY count DESC, it.family, it.status LIMIT ?`;
    return { counts: db.all<z.output<typeof count>>(sql, input.collection, MOST_COUNTS) };
  },
});
