import type { Files } from "../../base/folder-files.ts";
import { byWeight, inPages, PAGE_ITEMS } from "../../base/pages.ts";
import { progress } from "../../base/progress.ts";
import { erasure } from "../../store/views/erased.ts";
import { copiesAt, idAt } from "./bundle.ts";
import { uncheckedFields } from "./copy.ts";
import type { Ids, Observer, Origin } from "./replica.ts";
import { SpillingMap } from "./spilling-map.ts";

/** The event files that a bundle gained after a cursor. It may name one twice. */
export interface Gain {
  paths: AsyncIterable<string> | Iterable<string>;
  /** The cursor that follows them, once `paths` has ended. */
  cursor(): string;
}

/** Files have no order, so a first pass finds the erasures and sorts the rest as lists show them. */
export function bundleReader(
  { signal, report = () => {} }: Observer,
  files: Files,
  name: string,
  gainAfter: (cursor?: string) => Gain,
): Pick<Origin, "read" | "givesErasuresFirst"> {
  async function scan({ paths }: Gain, times: SpillingMap, unwanted?: Ids) {
    const scanned = progress(report, `Looking through ${name}`);
    const erasures = new Set<string>();
    let total = 0;
    for await (const some of byWeight(paths, () => 1, PAGE_ITEMS)) {
      signal?.throwIfAborted();
      const isNew = (path: string) => !erasures.has(path) && !times.has(path);
      const wanted = [...new Set(some)].filter((path) => !unwanted?.has(idAt(path)) && isNew(path));
      for await (const { path, ...copy } of copiesAt(files, wanted)) {
        const { type, occurredAt } = uncheckedFields(copy, name);
        if (type === erasure.type) erasures.add(path);
        else times.set(path, sortable(occurredAt));
        scanned(++total);
      }
    }
    return { erasures, total };
  }

  return {
    givesErasuresFirst: true,
    async *read(after, unwanted) {
      const [gain, times] = [gainAfter(after), new SpillingMap()];
      try {
        const { erasures, total } = await scan(gain, times, unwanted);
        for (const paths of [erasures, byTime(times)]) {
          for (const some of inPages(paths)) {
            for await (const found of byWeight(copiesAt(files, some), ({ text }) => text.length)) {
              yield { copies: found.map(({ id, text }) => ({ id, text })), total };
            }
          }
        }
        yield { copies: [], cursor: gain.cursor(), total };
      } finally {
        times.close();
      }
    },
  };
}

function sortable(time: unknown): string {
  return (typeof time === "string" && new Date(time).toJSON()) || "";
}

function* byTime(times: SpillingMap): Generator<string> {
  for (const [path] of times.sortedBy("value")) yield path;
}
