import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Files } from "../../base/folder-files.ts";
import { formats, newerFormat } from "../../base/formats.ts";
import { jsonIn } from "../../base/json.ts";
import { limits } from "../../base/limits.ts";
import { byWeight, inPages, PAGE_ITEMS } from "../../base/pages.ts";
import { progress } from "../../base/progress.ts";
import { decodeText } from "../../base/text.ts";
import { isPasskey } from "../../store/ledger/passkey.ts";
import { erasure } from "../../store/views/erased.ts";
import { copyOf, uncheckedFields } from "./copy.ts";
import type { Copy, Ids, Observer, Origin, Replica } from "./replica.ts";
import { SpillingMap } from "./spilling-map.ts";

/** The layout of a bundle, which a folder and a git remote share. docs/sync.md describes it. */

export const MANIFEST = "bundle.json";
export const EVENT_PATH = /^events\/[0-9a-f]{2}\/([0-9a-f]{64})[^/\n]*\.json$/i;
/** The largest captured file, with room for a salt. */
export const CONTENT_BYTES = limits.capturedFileBytes + 1024;
const EVENT_BYTES = limits.documentBytes;

const manifest = z.object({ format: z.literal("countersign-bundle"), version: z.int().positive() });

export const eventPath = (id: string) => `events/${id.slice(0, 2)}/${id}.json`;
export const contentPath = (hash: string) => `content/${hash.slice(0, 2)}/${hash}`;
export const idAt = (path: string) => EVENT_PATH.exec(path)?.[1]?.toLowerCase() ?? "";
const hashAt = (path: string) => path.slice(-64);

function manifestOf(version: number) {
  const json = JSON.stringify({ format: "countersign-bundle", version });
  return { path: MANIFEST, bytes: Buffer.from(`${json}\n`) };
}

export async function startBundle(files: Files): Promise<void> {
  const all = [
    // Changed line endings would break hashes, should someone commit the folder.
    { path: ".gitattributes", bytes: Buffer.from("* -text\n") },
    manifestOf(1),
  ];
  const lacking = await files.lacks(all.map(({ path }) => path));
  await files.write(all.filter(({ path }) => lacking.includes(path)));
}

export async function requireBundle(files: Files, name: string): Promise<void> {
  for await (const { bytes } of files.read([MANIFEST], EVENT_BYTES)) {
    const { version } =
      manifest.safeParse(jsonIn(decodeText(bytes))).data ??
      fail(
        "INVALID_INPUT",
        `${MANIFEST} in ${name} is not UTF-8 JSON that names a Countersign bundle and its version.`,
        "Nothing was changed. Copy the bundle again without editing it, or export it again.",
      );
    if (version > formats.bundle.current) throw newerFormat("bundle", version, name);
    return;
  }
  fail(
    "INVALID_INPUT",
    `${name} is not a bundle: it has no ${MANIFEST}.`,
    "Name a folder that `countersign export` or `countersign sync` wrote, or a new one to write to.",
  );
}

/** All of a replica but its cursors, which depend on where the files are. */
export function bundleIn(files: Files): Omit<Replica, "name" | "read" | "knows"> {
  return {
    async find(ids) {
      const found: Copy[] = [];
      const paths = ids.map(eventPath).filter((path) => EVENT_PATH.test(path));
      for await (const { id, text } of copiesAt(files, paths)) found.push({ id, text });
      return found;
    },
    async *contents(hashes) {
      for await (const { path, bytes } of files.read(hashes.map(contentPath), CONTENT_BYTES)) {
        yield { hash: hashAt(path), bytes };
      }
    },
    lacks: async (hashes) => (await files.lacks(hashes.map(contentPath))).map(hashAt),
    putContent: (contents) =>
      files.write(contents.map(({ hash, bytes }) => ({ path: contentPath(hash), bytes }))),
    async putEvents(events) {
      // A program that knows only format 1 would leave these out, and trust what they replace.
      if (events.some(({ signatures }) => signatures.some(isPasskey)))
        await files.write([manifestOf(formats.bundle.current)]);
      const copies = events.map(copyOf);
      await files.write(
        copies.map(({ id, text }) => ({ path: eventPath(id), bytes: Buffer.from(text) })),
      );
      return {};
    },
    dropContent: (hashes) => files.remove(hashes.map(contentPath)),
  };
}

async function* copiesAt(files: Files, paths: readonly string[]) {
  for await (const { path, bytes } of files.read(paths, EVENT_BYTES)) {
    yield { path, id: idAt(path), text: decodeText(bytes) };
  }
}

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
