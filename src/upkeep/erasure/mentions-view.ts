import { memoize } from "../../base/memoize.ts";
import { commentAdded } from "../../review/events.ts";
import { type ContentRef, isTreeRef, refsOf } from "../../store/ledger/content.ts";
import type { Database, View } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";

/** Stands for all that is under a tree which could not be read, and which may yet arrive. */
const ANYTHING = "0";

/**
 * Where an erasure has to look: the events that name a ref, also through trees, and the comments
 * that quote a revision. It holds only the start of each hash, so an erasure need not clear it.
 */
export const mentionsView: View = {
  name: "mentions",
  version: 1,
  foldSize: 5_000,
  tables: {
    mentions: `CREATE TABLE mentions (
      key INTEGER, position INTEGER, PRIMARY KEY (key, position)) WITHOUT ROWID`,
  },
  async fold(events, ledger) {
    const under = memoize(String, async (tree: ContentRef): Promise<string[]> => {
      const node = await ledger.findJson(tree);
      return node === undefined ? [ANYTHING] : namedBy(node);
    });
    async function namedBy(value: unknown) {
      const refs = refsOf(value);
      const trees = await Promise.all(refs.filter(isTreeRef).map(under));
      return [...refs, ...trees.flat()];
    }
    const rows: [key: number, position: number][] = [];
    for (const event of events) {
      const named = await namedBy(event.payload);
      if (isOfType(event, commentAdded) && event.payload.anchor?.quote)
        named.push(event.payload.revision);
      for (const name of named) rows.push([keyOf(name), event.position]);
    }
    const sql = "INSERT OR IGNORE INTO mentions SELECT value ->> 0, value ->> 1 FROM json_each(?)";
    return (db) => db.run(sql, JSON.stringify(rows.sort(([one], [other]) => one - other)));
  },
};

/** The later positions that may mention any of some refs and revision ids. */
export function mentionsOf(db: Database, names: readonly string[], after: number): number[] {
  const sql = `SELECT position FROM mentions
    WHERE key IN (SELECT value FROM json_each(?)) AND position > ?`;
  const keys = JSON.stringify(names.map(keyOf));
  return db.all<{ position: number }>(sql, keys, after).map(({ position }) => position);
}

/** The positions of which the view cannot tell. No view is fed the events that do not count. */
export function unindexed(db: Database): number[] {
  const discounted = db.all<{ position: number }>(
    "SELECT position FROM events INDEXED BY events_discounted WHERE NOT counts",
  );
  return [...discounted.map(({ position }) => position), ...mentionsOf(db, [ANYTHING], 0)];
}

function keyOf(name: string): number {
  return Number.parseInt(name.slice(-64).slice(0, 8), 16);
}
