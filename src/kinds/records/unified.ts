import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import type { LineRange } from "../../review/lines.ts";
import type { Fields } from "./schema/fields.ts";

/** Finding the least edit is quadratic, so past this many lines a value is shown replaced whole. */
const MOST_EDITS = 2_000;

export function linesOf(value: Fields | undefined): string {
  return value ? `${JSON.stringify(value, null, 2)}\n` : "";
}

/** The lines of `linesOf` that each field takes. */
export function fieldLines(value: Fields = {}): Map<string, LineRange> {
  let end = 1;
  return new Map(
    Object.entries(value).map(([field, held]) => {
      const start = end + 1;
      end += JSON.stringify(held, null, 2).split("\n").length;
      return [field, { start, end }];
    }),
  );
}

export function patchOf({
  id,
  before,
  after,
}: {
  id: string;
  before?: Fields;
  after?: Fields;
}): string {
  const [oldFileName, newFileName] = [before ? `a/${id}` : "/dev/null", `b/${id}`];
  const [was, is] = [linesOf(before), linesOf(after)];
  const patch = structuredPatch(oldFileName, newFileName, was, is, undefined, undefined, {
    maxEditLength: MOST_EDITS,
  });
  const hunks = patch?.hunks ?? [wholeHunk(was, is)];
  return formatPatch(
    { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks },
    FILE_HEADERS_ONLY,
  );
}

function wholeHunk(was: string, is: string) {
  const marked = (text: string, mark: string) =>
    text
      .split("\n")
      .slice(0, -1)
      .map((line) => mark + line);
  const [removed, added] = [marked(was, "-"), marked(is, "+")];
  return {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [...removed, ...added],
  };
}
