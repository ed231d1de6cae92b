import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Located } from "../../evidence/ingest/records.ts";
import { actOnEach } from "../../store/workspace/action.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { nounOf } from "./collections.ts";
import { findSamePacket, keepPacket } from "./commit/packets.ts";
import { stateHeadsView } from "./heads-view.ts";
import { parseLocated } from "./json-file.ts";
import { readCurrent } from "./read.ts";
import { saveAsIs } from "./save.ts";
import { fields } from "./schema/fields.ts";
import { memoryEntry } from "./schema/memory.ts";
import { reviewPacket } from "./schema/packet.ts";
import { persona } from "./schema/persona.ts";
import { governancePolicy, permissionPolicy, policy } from "./schema/policy.ts";
import { stateRecord } from "./schema/record.ts";

const importable = z.discriminatedUnion("collection", [
  z.object({ collection: z.literal("record"), value: stateRecord }),
  z.object({ collection: z.literal("memory"), value: memoryEntry }),
  z.object({ collection: z.literal("persona"), value: persona }),
  z.object({ collection: z.literal("policy"), value: policy }),
  z.object({ collection: z.literal("packet"), value: reviewPacket }),
]);
export type Imported = z.output<typeof importable>;

/** State System's files do not say what they hold, so each format is known by fields of its own. */
const FORMATS = [
  { collection: "record", schema: stateRecord, marks: ["primary_family", "state_traits"] },
  { collection: "memory", schema: memoryEntry, marks: ["memory_key", "memory_type"] },
  { collection: "persona", schema: persona, marks: ["facets", "state_domains_watched"] },
  { collection: "policy", schema: governancePolicy, marks: ["applies_to", "blocked_effect"] },
  { collection: "policy", schema: permissionPolicy, marks: ["accept", "send"] },
  { collection: "packet", schema: reviewPacket, marks: ["evidence_packet", "allowed_outputs"] },
] as const;

export function recognise(located: Located, file: string, only?: Imported["collection"]): Imported {
  const value = parseLocated(fields, located, file);
  const formats = FORMATS.filter(({ collection }) => collection === (only ?? collection));
  const format =
    formats.find(({ marks }) => marks.some((field) => field in value)) ??
    (formats.length === 1 ? formats[0] : undefined) ??
    fail(
      "INVALID_INPUT",
      `${file}, line ${located.line}: this is not a ${only ?? "record, fact, persona, policy or review packet"}.`,
      `Nothing was stored. It has none of the fields ${formats.map(({ marks }) => marks[0]).join(", ")}.`,
    );
  const parsed = parseLocated<unknown>(format.schema, located, file);
  return { collection: format.collection, value: parsed } as Imported;
}

export const importState = defineOperation({
  name: "state.import",
  summary: "Load records, facts, personas, policies and packets as they are",
  access: "person",
  input: z.object({
    items: z.array(importable).min(1),
    replace: z.boolean().default(false).describe("Make a new version where one differs"),
  }),
  output: z.object({
    items: z.array(
      z.object({
        collection: z.string(),
        id: z.string(),
        versionId: z.string(),
        created: z.boolean(),
      }),
    ),
  }),
  async run(call, { items, replace }) {
    const readAt = call.workspace.db.position;
    const unique = withoutRepeats(items);
    const values = unique.filter((each) => each.collection !== "packet");
    const packets = unique.filter((each) => each.collection === "packet");
    for (const { value } of packets) await findSamePacket(call.workspace, value);
    // Packets go second, because each notes the versions of what it shows.
    await actOnEach(call, values, (action, each) => save(action, each, replace), "values");
    await actOnEach(call, packets, (action, { value }) => keepPacket(action, value), "packets");

    // Folded now, so that the first list after a large import does not pay for it.
    const db = await call.workspace.db.including(stateHeadsView);
    const sql = "SELECT id, max(position) AS position FROM events WHERE subject = ?";
    return {
      items: unique.map(({ collection, value: { id } }) => {
        const last = db.get<{ id: string; position: number }>(sql, `${collection}:${id}`);
        const created = (last?.position ?? 0) > readAt;
        return { collection, id, versionId: last?.id ?? "", created };
      }),
    };
  },
});

type Value = Exclude<Imported, { collection: "packet" }>;

async function save(action: Action, { collection, value }: Value, replace: boolean) {
  const current = replace ? undefined : await readCurrent(action.workspace, collection, value.id);
  if (current && !isDeepStrictEqual(current.value, value)) {
    fail(
      "KEY_CONFLICT",
      `The ${nounOf(collection)} ${value.id} is here already, and differs from the file's.`,
      "Nothing was stored. Add --replace to make the file's its next version.",
    );
  }
  return saveAsIs(action, collection, value);
}

function withoutRepeats(items: Imported[]): Imported[] {
  const seen = new Map<string, Imported>();
  for (const each of items) {
    const key = `${each.collection} ${each.value.id}`;
    if (seen.has(key) && !isDeepStrictEqual(seen.get(key), each)) {
      fail(
        "INVALID_INPUT",
        `The ${key} is given twice, with different values.`,
        "Nothing was stored. Leave one of them out.",
      );
    }
    seen.set(key, each);
  }
  return [...seen.values()];
}
