import { sha256 } from "../../../base/hash.ts";
import { ID_PATTERN } from "../../../base/ids.ts";
import type { Entry } from "../../log/port.ts";
import { pack } from "../packing.ts";

// Rows as they travel to the database, with hashes and digits in hex.

/** Packs entries, and lists their templates, which they name by their place from 1 on. */
export function entryPacker() {
  const places = new Map<string, number>();
  const packed = (text: string) => {
    const { template, digits } = pack(text);
    if (!places.has(template)) places.set(template, places.size + 1);
    return [places.get(template), digits];
  };
  return {
    pack: ({ id, key, body, signatures }: Omit<Entry, "tags">) => ({
      id,
      key,
      body: packed(body),
      signed: packed(JSON.stringify(signatures)),
    }),
    templates: () => [...places.keys()],
  };
}

/** Most tags are hashes, and the rest are stored as theirs. */
export function hashOfTag(tag: string): string {
  return ID_PATTERN.test(tag) ? tag : sha256(`tag ${tag}`);
}
