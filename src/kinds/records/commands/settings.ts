import type * as z from "zod";
import { jsonIn } from "../../../base/json.ts";
import { pairs } from "../../../store/workspace/command.ts";
import { stateRecord } from "../schema/record.ts";

/** A text field takes its value as typed, a list takes one item or JSON, and any other field JSON or text. */
export function fieldsToSet(given?: string[]) {
  const typed = pairs(given).map(([field, text]): [string, unknown] => {
    const schema = new Map<string, z.ZodType>(Object.entries(stateRecord.shape)).get(field);
    if (schema?.safeParse("").success) return [field, text];
    const value = jsonOrText(text);
    const wantsList = schema?.safeParse([]).success && !Array.isArray(value);
    return [field, wantsList ? [itemOf(text)].filter(Boolean) : value];
  });
  return Object.fromEntries(typed);
}

export function choicesOf({ take, set }: { take?: string[]; set?: string[] }) {
  return { take: Object.fromEntries(pairs(take)), set: fieldsToSet(set) };
}

export function itemsToAdd(given?: string[]): Record<string, unknown[]> {
  const lists = new Map<string, unknown[]>();
  for (const [field, text] of pairs(given))
    lists.set(field, [...(lists.get(field) ?? []), itemOf(text)]);
  return Object.fromEntries(lists);
}

function itemOf(text: string): unknown {
  return text.startsWith("{") ? jsonOrText(text) : text;
}

/** `1.10` and an id of twenty digits stay text, since a number would not read the same. */
function jsonOrText(text: string): unknown {
  const value = jsonIn(text);
  return value === undefined || (typeof value === "number" && String(value) !== text)
    ? text
    : value;
}
