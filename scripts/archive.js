// Named parts in one file, of which a reader pays only for those it reads. The first line is a
// comment with its own length and each part's place, so an archive of scripts is a script too.
import { closeSync, openSync, readSync } from "node:fs";

const PREFIX_BYTES = "//00000000".length;

/** The archive of a map from names to buffers. */
export function archiveOf(parts) {
  let end = 0;
  const places = [...parts].map(([name, { length }]) => [name, [end, (end += length)]]);
  const index = Buffer.from(`${JSON.stringify(Object.fromEntries(places))}\n`);
  const prefix = Buffer.from(`//${index.length}`.padEnd(PREFIX_BYTES));
  return Buffer.concat([prefix, index, ...parts.values()]);
}

/** The file stays open, so all its parts are of one build, even if an upgrade replaces it. */
export function openArchive(file) {
  const descriptor = openSync(file);
  function bytesAt(position, length) {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  }
  const start = PREFIX_BYTES + Number(bytesAt(0, PREFIX_BYTES).toString().slice("//".length));
  const places = JSON.parse(bytesAt(PREFIX_BYTES, start - PREFIX_BYTES).toString());
  return {
    names: Object.keys(places),
    read(name) {
      const [from, to] = places[name] ?? [];
      return to === undefined ? undefined : bytesAt(start + from, to - from);
    },
    close: () => closeSync(descriptor),
  };
}
