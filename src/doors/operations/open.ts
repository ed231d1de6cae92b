import type { Report } from "../../base/progress.ts";
import { commentWatcher } from "../../kinds/facts/rules/offers.ts";
import { citationWatcher } from "../../kinds/facts/stale.ts";
import { coreViews } from "../../review/proposals-view.ts";
import { openWorkspace } from "../../store/workspace/open.ts";
import { findPlace, type Place } from "../../store/workspace/place.ts";
import type { Services, Workspace } from "../../store/workspace/workspace.ts";
import { trustAt } from "../../trust/source.ts";

/** Opens the store that serves `cwd`, with every feature of the product. */
export async function openStore(cwd: string, store?: string): Promise<Workspace> {
  return openPlace(await findPlace(cwd, store));
}

export function openPlace(place: Place, report?: Report): Promise<Workspace> {
  const catalogue = async () => (await import("./catalogue.ts")).catalogue;
  const services: Services = {
    catalogue,
    // An inbox that lists code asks for its overlaps.
    loadKind: (name) =>
      name === "code" ? import("../../kinds/code/kind.ts").then((it) => it.codeKind) : undefined,
    coreViews,
    watchers: [citationWatcher, commentWatcher],
    ...trustAt(place),
  };
  return openWorkspace(place, services, report);
}
