import { fail } from "../../base/errors.ts";
import type { Files } from "../../base/folder-files.ts";
import { formats, newerFormat } from "../../base/formats.ts";
import { limits } from "../../base/limits.ts";
import {
  bytesIn,
  decodeIndex,
  decodePack,
  digestOf,
  encodeIndex,
  encodePack,
  type Index,
  type Item,
  indexOf,
  KEPT_NAMES,
  NAME_DIGITS,
  PACK_ITEMS,
  type Pack,
  packOf,
  prefixAt,
  prefixOf,
} from "./pack.ts";

const MB = 1024 * 1024;
/** The largest captured file, with room for a salt. */
export const CONTENT_BYTES = limits.capturedFileBytes + 1024;
export const EVENT_BYTES = limits.documentBytes;

/** A pack is closed at `packBytes`, unless it holds one item. An erasure rewrites a content pack. */
const SIZES = {
  erasures: { packBytes: 4 * MB, itemBytes: EVENT_BYTES },
  events: { packBytes: 4 * MB, itemBytes: EVENT_BYTES },
  content: { packBytes: MB, itemBytes: CONTENT_BYTES },
};
type Kind = keyof typeof SIZES;

export const PACKS = "packs";
export const PACK_PATH = /^packs\/(erasures|events|content)\/(\d{8}-[0-9a-f]{32})\.pack$/;
const NUMBER_DIGITS = 8;
const JOINED_AT_LEAST = 16;
const CACHED_PACKS = 6;

const numberOf = (name = "0") => Number.parseInt(name, 10);
const digestIn = (name: string) => name.slice(-NAME_DIGITS);

export function failMoved(where: string): never {
  return fail("REMOTE_MOVED", `Others kept writing to ${where}.`, "Nothing is lost. Run it again.");
}

/**
 * A bundle's packs of one kind, in order. A pack never changes, its name holds its hash, and it is
 * removed only once its replacement is durable. So writers need no lock.
 */
export class PackSeries {
  readonly #files: Files;
  readonly #where: string;
  readonly #kind: Kind;
  /** What must be written before any item of this series is. */
  readonly #needs: readonly PackSeries[];
  readonly #indexes = new Map<string, Index>();
  readonly #cache = new Map<string, Pack>();
  #pending = { items: [] as Item[], bytes: 0 };
  #hasGrown = false;

  constructor(files: Files, where: string, kind: Kind, needs: readonly PackSeries[] = []) {
    this.#files = files;
    this.#where = where;
    this.#kind = kind;
    this.#needs = needs;
  }

  /** Reads the indexes of its own packs among `paths`. */
  async load(paths: readonly string[]): Promise<void> {
    const matches = paths.map((path) => PACK_PATH.exec(path) ?? []);
    const names = matches.flatMap(([, kind, name]) => (kind === this.#kind && name) || []);
    const stored = new Map<string, Uint8Array>();
    const wanted = names.map((name) => this.#path(name, "index"));
    for await (const { path, bytes } of this.#files.read(wanted, MB)) stored.set(path, bytes);
    for (const name of names) {
      const file = stored.get(this.#path(name, "index"));
      const index = (file && decodeIndex(file, digestIn(name))) ?? indexOf(await this.read(name));
      if (index.eventFormat > formats.event.current)
        throw newerFormat("event", index.eventFormat, this.#describe(name));
      this.#indexes.set(name, index);
    }
  }

  list(): (Index & { name: string })[] {
    const packs = [...this.#indexes].map(([name, index]) => ({ ...index, name }));
    return packs.sort((one, other) => (one.name < other.name ? -1 : 1));
  }

  async read(name: string): Promise<Pack> {
    const cached = this.#cache.get(name);
    if (cached) return this.#remember(name, cached);
    const most = SIZES[this.#kind].itemBytes + MB;
    for await (const { bytes } of this.#files.read([this.#path(name, "pack")], most)) {
      return this.#remember(name, decodePack(bytes, digestIn(name), most, this.#describe(name)));
    }
    return failMoved(this.#where);
  }

  /** Every item under one of the keys, oldest first. */
  async *find(keys: readonly string[]): AsyncGenerator<Item[]> {
    if (keys.length === 0) return;
    const wanted = new Set(keys);
    const among = (items: readonly Item[]) => items.filter(({ key }) => wanted.has(key));
    for (const name of this.#mayHold(keys)) yield among((await this.read(name)).items);
    yield among(this.#pending.items);
  }

  async add(items: readonly Item[]): Promise<void> {
    for (const item of items) {
      const { items: waiting, bytes } = this.#pending;
      if (!this.#fits(waiting.length + 1, bytes + item.bytes.length)) await this.flush();
      this.#pending.items.push(item);
      this.#pending.bytes += item.bytes.length;
    }
  }

  async flush(): Promise<void> {
    if (this.#pending.items.length === 0) return;
    for (const series of this.#needs) await series.flush();
    const next = Math.min(numberOf(this.list().at(-1)?.name) + 1, 10 ** NUMBER_DIGITS - 1);
    await this.#write(next, packOf(this.#pending.items));
    this.#pending = { items: [], bytes: 0 };
    this.#hasGrown = true;
  }

  /** Rewrites the packs that hold any of the keys, and says whether there was one. */
  async drop(keys: readonly string[]): Promise<boolean> {
    const unwanted = new Set(keys);
    let hasDropped = false;
    for (const name of this.#mayHold(keys)) {
      const { items } = await this.read(name);
      const kept = items.filter(({ key }) => !unwanted.has(key));
      if (kept.length === items.length) continue;
      await this.#replace([name], kept);
      hasDropped = true;
    }
    return hasDropped;
  }

  /**
   * Joins the small packs at the end, so that their number follows the ledger's size and not its
   * syncs. Each part at least doubles, so an item is sent again only a few times.
   */
  async joinSmallPacks(): Promise<void> {
    const tail: string[] = [];
    let [count, bytes, largest, joinable] = [0, 0, 0, 0];
    for (const pack of this.#hasGrown ? this.list().reverse() : []) {
      [count, bytes] = [count + pack.count, bytes + pack.bytes];
      largest = Math.max(largest, pack.bytes);
      if (!this.#fits(count, bytes)) break;
      tail.unshift(pack.name);
      if (largest * 2 <= bytes) joinable = tail.length;
    }
    if (joinable < JOINED_AT_LEAST) return;
    const [names, items] = [tail.slice(-joinable), [] as Item[]];
    for (const name of names) {
      items.push(...(await this.read(name)).items);
      // An index may understate its pack.
      if (!this.#fits(items.length, bytesIn(items))) return;
    }
    await this.#replace(names, items);
  }

  #fits(count: number, bytes: number): boolean {
    return count <= PACK_ITEMS && bytes <= SIZES[this.#kind].packBytes;
  }

  #mayHold(keys: readonly string[]): string[] {
    const prefixes = new Set(keys.map(prefixOf));
    // The loop below passes every key of the bundle, and a table is much quicker than a set.
    const table = new Uint8Array(2 ** 16);
    for (const prefix of prefixes) table[prefix >>> 16] = 1;
    const names: string[] = [];
    for (const [name, index] of keys.length > 0 ? this.#indexes : []) {
      for (let at = 0; at < index.count; at++) {
        const prefix = prefixAt(index, at);
        if (!table[prefix >>> 16] || !prefixes.has(prefix)) continue;
        names.push(name);
        break;
      }
    }
    return names.sort();
  }

  async #replace(names: readonly string[], items: readonly Item[]): Promise<void> {
    const earlier = names.flatMap((name) => this.#indexes.get(name)?.replaces ?? []);
    const replaces = [...new Set([...earlier, ...names])].slice(-KEPT_NAMES);
    if (items.length > 0) await this.#write(numberOf(names[0]), packOf(items, replaces));
    await this.#files.sync();
    for (const name of names) this.#indexes.delete(name);
    await this.#files.remove(
      names.flatMap((name) => [this.#path(name, "pack"), this.#path(name, "index")]),
    );
  }

  async #write(number: number, pack: Pack): Promise<void> {
    const [bytes, index] = [encodePack(pack), indexOf(pack)];
    const digest = digestOf(bytes);
    const name = `${String(number).padStart(NUMBER_DIGITS, "0")}-${digest}`;
    await this.#files.write([
      { path: this.#path(name, "index"), bytes: encodeIndex(index, digest) },
      { path: this.#path(name, "pack"), bytes },
    ]);
    this.#indexes.set(name, index);
    this.#remember(name, pack);
  }

  #remember(name: string, pack: Pack): Pack {
    this.#cache.delete(name);
    if (this.#fits(pack.items.length, bytesIn(pack.items))) this.#cache.set(name, pack);
    for (const stale of [...this.#cache.keys()].slice(0, -CACHED_PACKS)) this.#cache.delete(stale);
    return pack;
  }

  #path(name: string, ending: "pack" | "index"): string {
    return `${PACKS}/${this.#kind}/${name}.${ending}`;
  }

  #describe(name: string): string {
    return `${this.#path(name, "pack")} in ${this.#where}`;
  }
}
