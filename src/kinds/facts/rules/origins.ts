import type { MemoryEntry } from "../../records/schema/memory.ts";

/** What an imported fact keeps of the rule files that state it. */

export type Origin = NonNullable<MemoryEntry["imported_from"]>[number];

export function headingOf({ imported_from }: MemoryEntry): string | undefined {
  return imported_from?.[0]?.heading;
}

/** A rule may say the opposite without its heading, as under "Never do these". */
export function withHeading(fact: MemoryEntry, text: string): string {
  const heading = headingOf(fact);
  return heading ? `${heading}: ${text}` : text;
}

/** The files that it applies to. None means all. */
export function patternsOf({ imported_from = [] }: MemoryEntry): string[] {
  if (imported_from.some(({ patterns }) => !patterns)) return [];
  return [...new Set(imported_from.flatMap(({ patterns = [] }) => patterns))];
}

/** A rule is not about the file that states it. */
export function ownCitations({ citations = [], imported_from = [] }: MemoryEntry) {
  return citations.filter(({ path }) => !imported_from.some((origin) => origin.path === path));
}
