import { InvalidArgumentError } from "@commander-js/extra-typings";
import type * as z from "zod";
import { stateRecord } from "../../../../kinds/records/schema/record.ts";

type Pair = [name: string, value: string];

/** Gathers a flag's `name=value` arguments. */
export function pairs(text: string, earlier: Pair[] = []): Pair[] {
  const [, name, value = ""] = /^\s*([^=\s][^=]*?)\s*=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be a name, = and a value.");
  return [...earlier, [name, value]];
}

/** A text field takes its value as typed, a list takes one item or JSON, and any other field JSON or text. */
export function fieldsToSet(given: Pair[] = []) {
  const typed = given.map(([field, text]): [string, unknown] => {
    const schema = new Map<string, z.ZodType>(Object.entries(stateRecord.shape)).get(field);
    if (schema?.safeParse("").success) return [field, text];
    const value = jsonOrText(text);
    const wantsList = schema?.safeParse([]).success && !Array.isArray(value);
    return [field, wantsList ? [itemOf(text)].filter(Boolean) : value];
  });
  return Object.fromEntries(typed);
}

export function choicesOf({ take = [], set }: { take?: Pair[]; set?: Pair[] }) {
  return { take: Object.fromEntries(take), set: fieldsToSet(set) };
}

export function itemsToAdd(given: Pair[] = []): Record<string, unknown[]> {
  const lists = new Map<string, unknown[]>();
  for (const [field, text] of given) lists.set(field, [...(lists.get(field) ?? []), itemOf(text)]);
  return Object.fromEntries(lists);
}

function itemOf(text: string): unknown {
  return text.startsWith("{") ? jsonOrText(text) : text;
}

/** `1.10` and an id of twenty digits stay text, since a number would not read the same. */
function jsonOrText(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "number" && String(value) !== text ? text : value;
  } catch {
    return text;
  }
}
