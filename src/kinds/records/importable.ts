import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Located } from "../../evidence/ingest/records.ts";
import { parseLocated } from "./json-file.ts";
import { fields } from "./schema/fields.ts";
import { memoryEntry } from "./schema/memory.ts";
import { reviewPacket } from "./schema/packet.ts";
import { persona } from "./schema/persona.ts";
import { governancePolicy, permissionPolicy, policy } from "./schema/policy.ts";
import { stateRecord } from "./schema/record.ts";

export const importable = z.discriminatedUnion("collection", [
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
  return {
    collection: format.collection,
    value: parseLocated<unknown>(format.schema, located, file),
  } as Imported;
}
