import type { Report } from "../../base/progress.ts";
import { findCheckout, PLAIN_STORE } from "../../store/workspace/clone.ts";
import { isStore } from "../../store/workspace/engines.ts";
import { findPlace } from "../../store/workspace/place.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { openPlace } from "./open.ts";

export type Following = ReturnType<typeof following>;

/** The store that serves `cwd`, opened anew whenever it was switched or restored. */
export function following(cwd: string, store?: string, report?: Report) {
  const opened: Workspace[] = [];
  let opening: Promise<Workspace> | undefined;

  async function open(latest?: Workspace): Promise<Workspace> {
    const place = await findPlace(cwd, store);
    // A store that was deleted is not made again: the old one goes on refusing.
    if (latest?.place.store === place.store && !isStore(place.store)) return latest;
    // An empty inbox in the wrong folder would pass for the project's.
    if (place.store.endsWith(PLAIN_STORE) && !isStore(place.store) && !(await findCheckout(cwd)))
      report?.(`${place.root} is not a git repository, so it gets a store of its own.`);
    const workspace = await openPlace(place, report);
    opened.push(workspace);
    return workspace;
  }

  return {
    async current(): Promise<Workspace> {
      const latest = opened.at(-1);
      if (latest && !latest.hasMoved()) return latest;
      return (opening ??= open(latest).finally(() => (opening = undefined)));
    },
    /** Earlier ones stay open until this, since calls may still be running on them. */
    async close(): Promise<Workspace | undefined> {
      await opening?.catch(() => {});
      const closed = opened.splice(0);
      for (const workspace of closed) await workspace.close();
      return closed.at(-1);
    },
  };
}
