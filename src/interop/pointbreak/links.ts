import type { SourceEvent } from "./format.ts";

/** Events by the id that Pointbreak links them with. Of those that repeat one, the lowest stands. */
export function byId<Item extends { event: SourceEvent }>(
  items: Item[],
  idOf: (item: Item) => string,
) {
  const found = new Map<string, Item>();
  for (const item of items) {
    const other = found.get(idOf(item));
    if (!other || item.event.eventId < other.event.eventId) found.set(idOf(item), item);
  }
  return found;
}

/** The items in their order, except that each follows those that it names. A cycle is cut. */
export function namedFirst<Item>(
  items: ReadonlyMap<string, Item>,
  namesOf: (item: Item, id: string) => readonly string[],
): [string, Item][] {
  const ordered = new Map<string, Item>();
  const entered = new Set<string>();
  const stack = [...items.keys()].reverse();
  for (let id = stack.pop(); id !== undefined; id = stack.pop()) {
    const item = items.get(id);
    if (!item || ordered.has(id)) continue;
    if (entered.has(id)) ordered.set(id, item);
    else stack.push(id, ...namesOf(item, id).filter((name) => name !== id && !entered.has(name)));
    entered.add(id);
  }
  return [...ordered];
}
