import * as z from "zod";
import type { Version } from "../../review/versions.ts";
import { contentRef, textRef } from "../../store/ledger/content.ts";
import type { Fields } from "./schema/fields.ts";
import type { MemoryEntry } from "./schema/memory.ts";
import type { Persona } from "./schema/persona.ts";
import type { Policy } from "./schema/policy.ts";
import type { ApprovedAction, StateRecord } from "./schema/record.ts";

export const STATE = "state";

/** Every subject of the state kind is one JSON value in one of these collections. */
export interface Values {
  record: StateRecord;
  memory: MemoryEntry;
  action: ApprovedAction;
  persona: Persona;
  policy: Policy;
}

export const collection = z.enum(["record", "memory", "action", "persona", "policy"]);
export type Collection = keyof Values;

/** What people call an item. The stored name of facts is State System's. */
export function nounOf(name: string): string {
  return name === "memory" ? "fact" : name;
}

export const stateContent = z.object({
  /** The value, as JSON. */
  body: textRef,
  /** The journal entries that led to it from its parent, as a JSON list. */
  journal: textRef.optional(),
  madeFrom: z.array(contentRef),
});
export type StateContent = z.output<typeof stateContent>;
export type StateVersion = Version<StateContent>;

/** Ids are chosen by users, and are unique only within a collection. */
export function subjectOf(collection: Collection, id: string): string {
  return `${collection}:${id}`;
}

export function addressOf(subject: string): { collection: Collection; id: string } {
  const colon = subject.indexOf(":");
  return { collection: collection.parse(subject.slice(0, colon)), id: subject.slice(colon + 1) };
}

/** `source.X` gives `trigger.X`, and so on. An id without the expected prefix is kept whole. */
export function derivedId(id: string, from: string, to: string): string {
  return `${to}.${id.startsWith(`${from}.`) ? id.slice(from.length + 1) : id}`;
}

/** The one line that stands for a value of any collection. */
export function headlineOf({ summary, name, description, controlled_action, id }: Fields): string {
  return (
    [summary, name, description, controlled_action, id].find((text) => typeof text === "string") ??
    ""
  );
}
