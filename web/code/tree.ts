export interface TreeRow {
  /** A folder's path ends with a slash. */
  path: string;
  name: string;
  depth: number;
}

/** The rows that show for sorted `paths`. A folder that holds only another shares its row. */
export function treeRows(
  paths: string[],
  closed: ReadonlySet<string>,
  parent = "",
  depth = 0,
): TreeRow[] {
  const row = (path: string) => ({ path, name: path.slice(parent.length), depth });

  return paths.flatMap((first, start) => {
    const top = first.slice(0, first.indexOf("/", parent.length) + 1);
    if (!top) return [row(first)];
    if (paths[start - 1]?.startsWith(top)) return [];

    let end = start;
    while (paths[end]?.startsWith(top)) end++;
    const shared = first.slice(0, sharedLength(first, paths[end - 1] ?? first));
    const folder = shared.slice(0, shared.lastIndexOf("/") + 1);
    const inside = closed.has(folder) ? [] : paths.slice(start, end);
    return [row(folder), ...treeRows(inside, closed, folder, depth + 1)];
  });
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
