/** How many events, or hashes, are handled in one step. */
export const PAGE_ITEMS = 500;

export function* inPages<Item>(items: Iterable<Item>, size = PAGE_ITEMS): Generator<Item[]> {
  let page: Item[] = [];
  for (const item of items) {
    if (page.push(item) < size) continue;
    yield page;
    page = [];
  }
  if (page.length > 0) yield page;
}

/** Groups that weigh at most `most`, or else hold a single item. */
export async function* byWeight<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  weigh: (item: Item) => number,
  most = 8 * 1024 * 1024,
): AsyncGenerator<Item[]> {
  let [group, weight]: [Item[], number] = [[], 0];
  for await (const item of items) {
    if (group.length > 0 && weight + weigh(item) > most) {
      yield group;
      [group, weight] = [[], 0];
    }
    group.push(item);
    weight += weigh(item);
  }
  if (group.length > 0) yield group;
}
