/** A posted text ends in a hidden mark, which names the comments and decisions that it carries. */

const MARK = /<!-- countersign((?: [\da-f]{12})+) -->\s*$/;
const ID_LENGTH = 12;

export function withMark(text: string, ids: readonly string[]): string {
  return `${text}\n\n<!-- countersign ${ids.map((id) => id.slice(0, ID_LENGTH)).join(" ")} -->`;
}

export function withoutMark(text: string): string {
  return text.replace(MARK, "").trimEnd();
}

export function hasMark(text: string): boolean {
  return MARK.test(text);
}

/** Those of `ids` that the text's mark names. */
export function markedIn(text: string, ids: readonly string[]): string[] {
  const named = new Set(MARK.exec(text)?.[1]?.split(" "));
  return ids.filter((id) => named.has(id.slice(0, ID_LENGTH)));
}
