import { lengthOf } from "../../../review/align.ts";
import { diffLines } from "../../../review/lines.ts";
import { isBinary } from "../blobs.ts";
import { carryFile } from "../carry.ts";
import type { Entry, EntryChange } from "../raw-diff.ts";
import type { Version } from "./sources.ts";

/** An edited working file with a change made in it too, or nothing if the two collide. */
export async function withOwnEdits(
  { before, after }: EntryChange,
  working: Entry | null,
  read: (entry: Entry) => Promise<Buffer | undefined>,
): Promise<Version | undefined> {
  if (!after || !working) return undefined;
  const textOf = async (side: Entry | null) => {
    if (!side) return "";
    const bytes = side.mode.startsWith("100") ? await read(side) : undefined;
    return bytes && !isBinary(bytes) ? bytes.toString("latin1") : undefined;
  };
  const [from, to, own] = [await textOf(before), await textOf(after), await textOf(working)];
  if (from === undefined || to === undefined || own === undefined) return undefined;
  // A merge would take two insertions at one place for a collision, though the file has both.
  const hasMode = before?.mode === after.mode || working.mode === after.mode;
  if (hasMode && holdsChange(from, to, own)) return working;
  const { entry, bytes, clean } = await carryFile([before, after, working], read);
  // Where only a mode is carried, git has yet to store the working file's bytes.
  return clean && entry ? { ...entry, bytes: bytes ?? (await read(entry)) } : undefined;
}

/** Whether the shortest way from `from` to `own` can lead through `to`. */
function holdsChange(from: string, to: string, own: string): boolean {
  return distance(from, to) + distance(to, own) === distance(from, own);
}

/** In lines added and removed. */
function distance(one: string, other: string): number {
  const { hunks } = diffLines(one, other);
  return hunks.reduce((sum, { before, after }) => sum + lengthOf(before) + lengthOf(after), 0);
}
