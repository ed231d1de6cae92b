import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Files } from "../../base/folder-files.ts";
import { formats, newerFormat } from "../../base/formats.ts";
import { jsonIn } from "../../base/json.ts";
import { limits } from "../../base/limits.ts";
import { decodeText } from "../../base/text.ts";
import { copyOf } from "./copy.ts";
import type { Copy, Replica } from "./replica.ts";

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

export async function startBundle(files: Files): Promise<void> {
  const json = JSON.stringify({ format: "countersign-bundle", version: formats.bundle.current });
  const all = [
    // Changed line endings would break hashes, should someone commit the folder.
    { path: ".gitattributes", bytes: Buffer.from("* -text\n") },
    { path: MANIFEST, bytes: Buffer.from(`${json}\n`) },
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
      const copies = events.map(copyOf);
      await files.write(
        copies.map(({ id, text }) => ({ path: eventPath(id), bytes: Buffer.from(text) })),
      );
      return {};
    },
    dropContent: (hashes) => files.remove(hashes.map(contentPath)),
  };
}

export async function* copiesAt(files: Files, paths: readonly string[]) {
  for await (const { path, bytes } of files.read(paths, EVENT_BYTES)) {
    yield { path, id: idAt(path), text: decodeText(bytes) };
  }
}
