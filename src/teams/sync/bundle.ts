import * as z from "zod";
import { fail, unless } from "../../base/errors.ts";
import type { Files } from "../../base/folder-files.ts";
import { formats, newerFormat } from "../../base/formats.ts";
import { sha256 } from "../../base/hash.ts";
import { jsonIn } from "../../base/json.ts";
import { inPages } from "../../base/pages.ts";
import { progress } from "../../base/progress.ts";
import { decodeText } from "../../base/text.ts";
import { isIntact } from "../../store/ledger/event.ts";
import { erasure } from "../../store/views/erased.ts";
import { carryContent } from "./carry.ts";
import { copyOf, eventIn } from "./copy.ts";
import { contentPath, hasLooseFiles, JOURNAL, type LooseFiles, looseFiles } from "./loose.ts";
import type { Item } from "./pack.ts";
import { EVENT_BYTES, failMoved, PACK_PATH, PACKS, PackSeries } from "./pack-series.ts";
import type { Copy, Observer, Replica } from "./replica.ts";
import { SpillingMap } from "./spilling-map.ts";

/** The layout of a bundle, which a folder and a git remote share. docs/sync.md describes it. */

export const MANIFEST = "bundle.json";

const manifest = z.object({ format: z.literal("countersign-bundle"), version: z.int().positive() });
/** The packs of events that were read. */
const bundleCursor = z.array(z.string());

const copyIn = ({ key, bytes }: Item): Copy => ({ id: key, text: decodeText(bytes) });
const itemOf = ({ id, text }: Copy): Item => ({ key: id, bytes: Buffer.from(text) });

export async function writeManifest(files: Files): Promise<void> {
  const json = JSON.stringify({ format: "countersign-bundle", version: formats.bundle.current });
  await files.write([
    // Changed line endings would break hashes, should someone commit the folder.
    { path: ".gitattributes", bytes: Buffer.from("* -text\n") },
    { path: MANIFEST, bytes: Buffer.from(`${json}\n`) },
  ]);
  await files.sync();
}

/** Its format, which this program can read. */
export async function requireBundle(files: Files, name: string): Promise<number> {
  for await (const { bytes } of files.read([MANIFEST], EVENT_BYTES)) {
    const { version } =
      manifest.safeParse(jsonIn(decodeText(bytes))).data ??
      fail(
        "INVALID_INPUT",
        `${MANIFEST} in ${name} is not UTF-8 JSON that names a Countersign bundle and its version.`,
        "Nothing was changed. Copy the bundle again without editing it, or export it again.",
      );
    if (version > formats.bundle.current) throw newerFormat("bundle", version, name);
    return version;
  }
  return fail(
    "INVALID_INPUT",
    `${name} is not a bundle: it has no ${MANIFEST}.`,
    "Name a folder that `countersign export` or `countersign sync` wrote, or a new one to write to.",
  );
}

/** A bundle as a replica. Before the first write to it, call `migrate` with its format, or 0. */
export async function openBundle(observer: Observer, files: Files, name: string) {
  // Looked for before the packs, since a migration moves events from these into those.
  const loose = (await hasLooseFiles(files)) ? looseFiles(observer, files, name) : undefined;
  const content = new PackSeries(files, name, "content");
  const erasures = new PackSeries(files, name, "erasures", [content]);
  const events = new PackSeries(files, name, "events", [content, erasures]);
  const all = [content, erasures, events];
  const paths = await packPaths(files);
  for (const series of all) await series.load(paths);
  let unpacked = loose;

  const eventPacks = () =>
    [erasures, events].flatMap((series) => series.list().map((pack) => ({ ...pack, series })));

  async function flush(): Promise<void> {
    for (const series of all) await series.flush();
  }

  const replica = {
    name,
    givesErasuresFirst: true,
    async knows(cursor) {
      const held = new Set(eventPacks().flatMap((pack) => [pack.name, ...pack.replaces]));
      return bundleCursor.safeParse(jsonIn(cursor)).data?.every((each) => held.has(each)) ?? false;
    },
    async *read(cursor = "[]", unwanted) {
      const seen = new Set(bundleCursor.parse(JSON.parse(cursor)));
      const packs = eventPacks();
      const unread = packs.filter((pack) => !seen.has(pack.name));
      const total = unread.reduce((sum, { count }) => sum + count, 0);
      async function* pagesOf(wanted: PackSeries) {
        for (const pack of unread.filter(({ series }) => series === wanted)) {
          const { items } = await wanted.read(pack.name);
          const copies = items.filter(({ key }) => !unwanted?.has(key)).map(copyIn);
          yield { copies, cursor: JSON.stringify([...seen.add(pack.name)]), total };
        }
      }
      yield* pagesOf(erasures);
      if (unpacked) {
        yield* unpacked.pages();
        if ((await packPaths(files)).some((path) => !paths.includes(path))) failMoved(name);
      }
      yield* pagesOf(events);
      yield { copies: [], cursor: JSON.stringify(packs.map((pack) => pack.name)) };
    },
    async find(ids) {
      const found: Copy[] = [];
      for (const series of [erasures, events])
        for await (const items of series.find(ids)) found.push(...items.map(copyIn));
      return found;
    },
    async *contents(hashes) {
      const left = new Set(hashes);
      for await (const items of content.find(hashes))
        for (const { key, bytes } of items) if (left.delete(key)) yield { hash: key, bytes };
      if (unpacked) yield* unpacked.contents([...left]);
    },
    async lacks(hashes) {
      const lacking = new Set(hashes);
      for await (const items of content.find(hashes))
        for (const { key } of items) lacking.delete(key);
      return [...lacking];
    },
    putContent: (contents) =>
      content.add(contents.map(({ hash, bytes }) => ({ key: hash, bytes }))),
    async putEvents(given) {
      for (const event of given)
        await (event.type === erasure.type ? erasures : events).add([itemOf(copyOf(event))]);
      return {};
    },
    /** Says whether it held any. */
    async dropContent(hashes) {
      // The erasures are written first, since they explain what is gone.
      await flush();
      const wasLoose = await holdsLoose(hashes);
      if (wasLoose) await files.remove(hashes.map(contentPath));
      return (await content.drop(hashes)) || wasLoose;
    },
    async publish() {
      await flush();
      // Another writer may have joined them first.
      for (const series of all) await unless(["REMOTE_MOVED"], series.joinSmallPacks());
      await files.sync();
    },
  } satisfies Replica;

  async function holdsLoose(hashes: readonly string[]): Promise<boolean> {
    return !!loose && (await files.lacks(hashes.map(contentPath))).length < hashes.length;
  }

  /** Packs the events as they are, each page after its content, and notes the files that can go. */
  async function packEvents(from: LooseFiles, packed: SpillingMap, raise: () => Promise<void>) {
    const moved = progress(observer.report, `Packing ${name}`);
    let done = 0;
    for await (const { copies, total, areErasures } of from.pages()) {
      observer.signal?.throwIfAborted();
      await raise();
      const whole = copies.flatMap((copy) => eventIn(copy, name) ?? []).filter(isIntact);
      await carryContent(from, replica, whole, () => false);
      const held = await replica.find(copies.map(({ id }) => id));
      const texts = new Set(held.map(({ id, text }) => id + text));
      const fresh = copies.filter(({ id, text }) => !texts.has(id + text));
      await (areErasures ? erasures : events).add(fresh.map(itemOf));
      for (const { path } of copies) packed.set(path);
      moved((done += copies.length), total);
    }
  }

  /** What no event names. Damaged content stays where it is, until a sound copy is packed. */
  async function packOtherContent(from: LooseFiles, packed: SpillingMap) {
    for await (const hashes of from.hashes()) {
      const lacking = new Set(await replica.lacks(hashes));
      for await (const { hash, bytes } of from.contents([...lacking])) {
        if (sha256(bytes) !== hash) continue;
        await replica.putContent([{ hash, bytes }]);
        lacking.delete(hash);
      }
      for (const hash of hashes) if (!lacking.has(hash)) packed.set(contentPath(hash));
    }
  }

  return {
    ...replica,
    holdsAny: async (hashes: readonly string[]) =>
      (await holdsLoose(hashes)) || (await replica.lacks(hashes)).length < hashes.length,
    /**
     * Raises the manifest, writes the packs, and only then removes the files that they hold. Readers
     * take both, so it can stop anywhere, and what an older writer adds meanwhile is packed next time.
     */
    async migrate(format: number): Promise<void> {
      let isRaised = format === formats.bundle.current;
      async function raise(): Promise<void> {
        if (isRaised) return;
        if (format > 0)
          observer.report?.(`Migrating ${name} to packs. Everyone who uses it must then upgrade.`);
        await writeManifest(files);
        isRaised = true;
      }
      if (!loose) return raise();
      const packed = new SpillingMap();
      try {
        await packEvents(loose, packed, raise);
        await raise();
        await packOtherContent(loose, packed);
        await flush();
        await files.sync();
        for await (const path of files.walk([JOURNAL])) packed.set(path);
        for (const some of inPages(packed.sortedBy("key")))
          await files.remove(some.map(([path]) => path));
        unpacked = undefined;
      } finally {
        packed.close();
      }
    },
  };
}

async function packPaths(files: Files): Promise<string[]> {
  const paths: string[] = [];
  for await (const path of files.walk([PACKS])) if (PACK_PATH.test(path)) paths.push(path);
  return paths;
}
