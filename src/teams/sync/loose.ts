import type { Files } from "../../base/folder-files.ts";
import { byWeight, inPages, PAGE_ITEMS } from "../../base/pages.ts";
import { progress } from "../../base/progress.ts";
import { decodeText } from "../../base/text.ts";
import { erasure } from "../../store/views/erased.ts";
import { uncheckedFields } from "./copy.ts";
import { CONTENT_BYTES, EVENT_BYTES, failMoved } from "./pack-series.ts";
import type { Copy, Observer } from "./replica.ts";
import { SpillingMap } from "./spilling-map.ts";

/** Bundle format 1 has a file for each event and for each content. These are only read and removed. */

const EVENT_PATH = /^events\/[0-9a-f]{2}\/([0-9a-f]{64})[^/\n]*\.json$/i;
const CONTENT_PATH = /^content\/([0-9a-f]{2})\/\1[0-9a-f]{62}$/;
export const JOURNAL = "journal";
export const LOOSE_FOLDERS = ["events", "content", JOURNAL];

export const contentPath = (hash: string) => `content/${hash.slice(0, 2)}/${hash}`;
const hashAt = (path: string) => path.slice(-64);

export type LooseFiles = ReturnType<typeof looseFiles>;

export async function hasLooseFiles(files: Files): Promise<boolean> {
  for await (const path of files.walk(LOOSE_FOLDERS))
    if (EVENT_PATH.test(path) || CONTENT_PATH.test(path) || path.startsWith(JOURNAL)) return true;
  return false;
}

export function looseFiles({ signal, report }: Observer, files: Files, name: string) {
  async function* pathsIn(folder: string, form: RegExp): AsyncGenerator<string[]> {
    for await (const some of byWeight(files.walk([folder]), () => 1, PAGE_ITEMS)) {
      signal?.throwIfAborted();
      yield some.filter((path) => form.test(path));
    }
  }

  async function* copiesAt(paths: readonly string[]): AsyncGenerator<Copy & { path: string }> {
    let found = 0;
    for await (const { path, bytes } of files.read(paths, EVENT_BYTES)) {
      found++;
      yield { path, id: EVENT_PATH.exec(path)?.[1]?.toLowerCase() ?? "", text: decodeText(bytes) };
    }
    if (found < paths.length) failMoved(name);
  }

  /** Files have no order, so a first pass finds the erasures and the time of the rest. */
  async function scan(times: SpillingMap) {
    const scanned = progress(report, `Looking through ${name}`);
    const erasures: string[] = [];
    let total = 0;
    for await (const paths of pathsIn("events", EVENT_PATH)) {
      for await (const { path, ...copy } of copiesAt(paths)) {
        const { type, occurredAt } = uncheckedFields(copy, name);
        if (type === erasure.type) erasures.push(path);
        else
          times.set(path, (typeof occurredAt === "string" && new Date(occurredAt).toJSON()) || "");
        scanned(++total);
      }
    }
    return { erasures, total };
  }

  return {
    /** Erasures, then the other events in order of time. It refuses a newer one before any page. */
    async *pages() {
      const times = new SpillingMap();
      try {
        const { erasures, total } = await scan(times);
        for (const paths of [erasures, byTime(times)]) {
          for (const some of inPages(paths)) {
            for await (const copies of byWeight(copiesAt(some), ({ text }) => text.length))
              yield { copies, total, areErasures: paths === erasures };
          }
        }
      } finally {
        times.close();
      }
    },
    async *contents(hashes: readonly string[]) {
      for await (const { path, bytes } of files.read(hashes.map(contentPath), CONTENT_BYTES))
        yield { hash: hashAt(path), bytes };
    },
    async *hashes(): AsyncGenerator<string[]> {
      for await (const paths of pathsIn("content", CONTENT_PATH)) yield paths.map(hashAt);
    },
  };
}

function* byTime(times: SpillingMap): Generator<string> {
  for (const [path] of times.sortedBy("value")) yield path;
}
