import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { contentPath } from "../../src/teams/sync/loose.ts";
import { decodePack, digestOf } from "../../src/teams/sync/pack.ts";

export const eventPath = (id) => `events/${id.slice(0, 2)}/${id}.json`;

/** The files of a bundle's packs of one kind, in order. */
export const packsIn = (folder, kind) =>
  readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => path.endsWith(".pack") && dirname(path) === join(folder, "packs", kind))
    .sort();

/** Turns a bundle into one of format 1, as the first release wrote them. */
export function loosen(folder) {
  const kinds = { erasures: eventPath, events: eventPath, content: contentPath };
  for (const [kind, pathOf] of Object.entries(kinds)) {
    for (const pack of packsIn(folder, kind)) {
      const file = readFileSync(pack);
      for (const { key, bytes } of decodePack(file, digestOf(file), 2 ** 26, pack).items) {
        mkdirSync(dirname(join(folder, pathOf(key))), { recursive: true });
        writeFileSync(join(folder, pathOf(key)), bytes);
      }
    }
  }
  rmSync(join(folder, "packs"), { recursive: true });
  writeFileSync(join(folder, "bundle.json"), '{"format":"countersign-bundle","version":1}\n');
}
