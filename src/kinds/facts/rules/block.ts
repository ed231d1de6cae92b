import { fail } from "../../../base/errors.ts";
import { BOM } from "../../../base/text.ts";
import { placeOf } from "../../../review/lines.ts";
import type { MemoryEntry } from "../../records/schema/memory.ts";
import { headingOf, ownCitations, patternsOf } from "./origins.ts";

/** The marked block in which `fact export` keeps the accepted rules. */

export const START = "<!-- countersign:start -->";
export const END = "<!-- countersign:end -->";
const MARKERS = new RegExp(`(?<=^${BOM}?)(?:${START}|${END})`, "gm");

/** Where the block is, with both its markers. */
export function findBlock(name: string, text: string): { start: number; end: number } | undefined {
  const [first, last, ...more] = text.matchAll(MARKERS);
  if (!first) return undefined;
  if (first[0] === START && last?.[0] === END && more.length === 0) {
    return { start: first.index, end: last.index + END.length };
  }
  return fail(
    "INVALID_INPUT",
    `The markers of the exported block in ${name} do not pair up.`,
    `Nothing was changed. Leave one line ${START} and, after it, one line ${END}`,
  );
}

/** Further lines are indented, so none can be a marker. The id keeps it from passing for a cited line. */
export function exportedItem(fact: MemoryEntry): string {
  const places = [...patternsOf(fact), ...ownCitations(fact).map(placeOf)];
  const lead = [headingOf(fact), places.length > 0 && `(${places.join(", ")})`].filter(Boolean);
  const text = [lead.join(" "), fact.content || fact.summary].filter(Boolean).join(": ");
  // A code fence must start its line.
  const [first, ...rest] = text.replace(/: (?=```)/, ":\n").split(/\r\n|[\n\r\u2028\u2029]/);
  const id = encodeURIComponent(fact.id);
  const marked = first?.startsWith("```") ? first : `${first} <!-- ${id} -->`;
  return [`- ${marked}`, ...rest.map((line) => `  ${line}`.trimEnd())].join("\n");
}
