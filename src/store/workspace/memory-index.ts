import { addition, indexTables, removeEntries } from "../views/text-index.ts";
import type { Change, View } from "../views/view.ts";
import type { Workspace } from "./workspace.ts";

/** The one index of what an agent may be told. Features fill it through their indexers. */

const FOLD_EVENTS = 500;
/** About a second's work. No reader waits for more. */
const MOST_FOLDS_FOR_A_READER = 4;

/** Catches the index up. False if it is so far behind that it was left with older entries only. */
export async function updateIndex(workspace: Workspace): Promise<boolean> {
  return workspace.db.includingUpTo(await memoryView(workspace), MOST_FOLDS_FOR_A_READER);
}

/** The writes are stored, so a failure here is left to the next read. */
export async function indexAfterWrite(workspace: Workspace): Promise<void> {
  await workspace.db.tryRefresh(...(await indexViews(workspace)));
}

/** The index, and the views that its readers need besides. */
export async function indexViews(workspace: Workspace): Promise<View[]> {
  const { indexers } = await workspace.catalogue();
  const others = indexers.flatMap((indexer) => indexer.readWith?.(workspace) ?? []);
  return [await memoryView(workspace), ...others];
}

async function memoryView(workspace: Workspace): Promise<View> {
  const { indexers } = await workspace.catalogue();
  return {
    name: "memory",
    version: 2,
    types: [...new Set(indexers.flatMap(({ types }) => types))],
    readsContent: true,
    foldSize: FOLD_EVENTS,
    tables: indexTables,
    async fold(events) {
      const changes: Change[] = [];
      for (const indexer of indexers) {
        const own = events.filter((event) => indexer.types.includes(event.type));
        for (const subject of new Set(own.map((event) => event.subject))) {
          const entries = await indexer.entriesOf(workspace, subject);
          if (!entries) continue;
          changes.push((db) => removeEntries(db, subject, indexer.groups));
          changes.push(...entries.map((entry) => addition(subject, entry)));
        }
      }
      return (db) => {
        for (const change of changes) change(db);
      };
    },
  };
}
