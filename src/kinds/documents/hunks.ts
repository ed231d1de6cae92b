import { type Difference, lengthOf } from "../../review/align.ts";
import type { LineDiff } from "../../review/lines.ts";

/** The earlier text with only these hunks applied. They are counted from 1. */
export function applyHunks({ before, after, hunks }: LineDiff, numbers: readonly number[]): string {
  const taken = new Set(numbers);
  let text = "";
  let line = 0;
  for (const hunk of hunks.filter((_, index) => taken.has(index + 1))) {
    text += before.slice(line, hunk.before.start).join("");
    text += after.slice(hunk.after.start, hunk.after.end).join("");
    line = hunk.before.end;
  }
  return text + before.slice(line).join("");
}

export function sizeOf({ hunks }: LineDiff) {
  const total = (side: keyof Difference) =>
    hunks.reduce((sum, hunk) => sum + lengthOf(hunk[side]), 0);
  return { additions: total("after"), deletions: total("before") };
}
