import { isDeepStrictEqual } from "node:util";
import { canonicalJson, isPlainObject } from "../base/json.ts";
import { align } from "./align.ts";
import { mergeWhole } from "./merge.ts";

const LIST_STEPS = 200_000;

/** A value that both sides changed, each in its own way. `undefined` stands for absence. */
export interface Collision {
  /** Such as `dates.beta`, `next_actions[n1].status` or `goals[0]`. */
  path: string;
  base: unknown;
  ours: unknown;
  theirs: unknown;
}

/** A three-way merge by field and by list item. Each collision takes the value that `settle` gives. */
export function mergeJson(sides: Collision, settle: (collision: Collision) => unknown): unknown {
  const { path, base, ours, theirs } = sides;
  if (isDeepStrictEqual(ours, base)) return theirs;
  if (isDeepStrictEqual(theirs, base) || isDeepStrictEqual(theirs, ours)) return ours;
  if (Array.isArray(ours) && Array.isArray(theirs)) {
    const lists = { path, base: Array.isArray(base) ? base : [], ours, theirs };
    return mergeLists(lists, settle) ?? settle(sides);
  }
  if (!isPlainObject(ours) || !isPlainObject(theirs)) return settle(sides);

  const [was, mine, other] = [fieldsOf(base), fieldsOf(ours), fieldsOf(theirs)];
  const fields = [...new Set([...mine.keys(), ...other.keys()])].map((name) => {
    const step = /^[^.[\]=\s]+$/.test(name) ? name : JSON.stringify(name);
    const field = { base: was.get(name), ours: mine.get(name), theirs: other.get(name) };
    return [name, mergeJson({ ...field, path: path ? `${path}.${step}` : step }, settle)] as const;
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

const fieldsOf = (value: unknown) => new Map(isPlainObject(value) ? Object.entries(value) : []);

type Lists = { path: string } & Record<"base" | "ours" | "theirs", unknown[]>;

/** Nothing, where each side put the items in another order. */
function mergeLists({ path, ...lists }: Lists, settle: (collision: Collision) => unknown) {
  const hasIds = Object.values(lists).every((list) => {
    const ids = list.map(idOf);
    return ids.every(Boolean) && new Set(ids).size === ids.length;
  });
  const keysOf = (list: unknown[], other: unknown[]) =>
    hasIds ? list.map(idOf) : keysByValue(lists.base, list, other);
  const keyed = (list: unknown[], other: unknown[]) =>
    new Map(keysOf(list, other).map((key, index) => [key, list[index]]));
  const base = keyed(lists.base, []);
  const [ours, theirs] = [keyed(lists.ours, lists.theirs), keyed(lists.theirs, lists.ours)];

  return mergeOrder([...base.keys()], [...ours.keys()], [...theirs.keys()])
    ?.map((key) => {
      const item = { base: base.get(key), ours: ours.get(key), theirs: theirs.get(key) };
      const sides = { ...item, path: `${path}[${key}]` };
      // With no id, two changed items may be different things, so their fields are not mixed.
      const areBothNew = [item.ours, item.theirs].every((it) => !isDeepStrictEqual(it, item.base));
      const collides = !hasIds && areBothNew && !isDeepStrictEqual(item.ours, item.theirs);
      return collides ? settle(sides) : mergeJson(sides, settle);
    })
    .filter((item) => item !== undefined);
}

function idOf(item: unknown): string {
  const id = fieldsOf(item).get("id");
  return typeof id === "string" || typeof id === "number" ? String(id) : "";
}

/**
 * An item's key is its index in the base, or its value if it is new. One that stands where
 * another went counts as that one reworded, unless the other side added it too.
 */
function keysByValue(base: unknown[], list: unknown[], other: unknown[]): string[] {
  const [before, after] = [numbered(base), numbered(list)];
  const keys = new Map(before.map((value, index) => [value, String(index)]));
  const [kept, shared] = [new Set(after), new Set(numbered(other))];
  for (const hunk of align(before, after, { steps: LIST_STEPS })) {
    const gone = before.slice(hunk.before.start, hunk.before.end).filter((it) => !kept.has(it));
    const come = after
      .slice(hunk.after.start, hunk.after.end)
      .filter((it) => !keys.has(it) && !shared.has(it));
    for (const [index, value] of come.entries()) {
      const key = keys.get(gone[index] ?? "");
      if (key) keys.set(value, key);
    }
  }
  return after.map((value) => keys.get(value) ?? value);
}

/** Each item as JSON, with a count that tells repeats apart. */
function numbered(list: unknown[]): string[] {
  const seen = new Map<string, number>();
  return list.map(canonicalJson).map((json) => {
    const count = seen.get(json) ?? 0;
    seen.set(json, count + 1);
    return `${json}#${count}`;
  });
}

/** The order of the side that moved items. A key that it lacks goes before the one that it preceded. */
function mergeOrder(base: string[], ours: string[], theirs: string[]): string[] | undefined {
  const sets = [base, ours, theirs].map((keys) => new Set(keys));
  const orderOf = (keys: string[]) =>
    JSON.stringify(keys.filter((key) => sets.every((set) => set.has(key))));
  const order = mergeWhole(orderOf(base), orderOf(ours), orderOf(theirs));
  if (order === undefined) return undefined;

  const [leading, following] = order === orderOf(ours) ? [ours, theirs] : [theirs, ours];
  const ahead = new Map(leading.map((key): [string, string[]] => [key, []]));
  let waiting: string[] = [];
  for (const key of following) {
    if (ahead.has(key)) {
      ahead.set(key, waiting);
      waiting = [];
    } else waiting.push(key);
  }
  return [...[...ahead].flatMap(([key, others]) => [...others, key]), ...waiting];
}
