import { diffArrays, diffWordsWithSpace } from "diff";

export interface Row {
  sign: "removed" | "added" | "kept";
  /** Its text, in which `changed` marks the words that the other side lacks. */
  parts: { text: string; changed?: boolean }[];
}

/** Finding the least edit is quadratic, so past this a value is shown replaced whole. */
const BOUND = { maxEditLength: 500 };

export const rowsOf = (sign: Row["sign"], texts: string[]): Row[] =>
  texts.map((text) => ({ sign, parts: [{ text }] }));

/** Compares two lists of texts: the items of a field, or lines of code. */
export function compareTexts(before: string[], after: string[]): Row[] {
  const runs = diffArrays(before, after, BOUND);
  if (!runs) return replaced(before, after);
  return runs.flatMap((run, index) => {
    const [previous, next] = [runs[index - 1], runs[index + 1]];
    if (run.removed) return replaced(run.value, next?.added ? next.value : []);
    if (run.added) return previous?.removed ? [] : rowsOf("added", run.value);
    return rowsOf("kept", run.value);
  });
}

function replaced(before: string[], after: string[]): Row[] {
  const isOneForOne = before.length === 1 && after.length === 1;
  const words = isOneForOne ? diffWordsWithSpace(before.join(), after.join(), BOUND) : undefined;
  if (!words?.some(({ added, removed, value }) => !added && !removed && value.trim())) {
    return [...rowsOf("removed", before), ...rowsOf("added", after)];
  }
  const side = (sign: "removed" | "added", other: typeof sign): Row => ({
    sign,
    parts: words
      .filter((word) => !word[other])
      .map((word) => ({ text: word.value, changed: word[sign] })),
  });
  return [side("removed", "added"), side("added", "removed")];
}
