import type { Range } from "./rows.ts";

export interface Marking {
  tag: "ins" | "del";
  marks: Range[];
}

/** Source text with its changed words marked. */
export function Marked({ text, marking }: { text: string; marking?: Marking }) {
  if (!marking) return text;
  const Tag = marking.tag;
  return split(text, marking.marks).map((piece, index) =>
    index % 2 ? <Tag key={index}>{shaped(piece)}</Tag> : piece,
  );
}

/** A changed character that has no shape gets one. */
export const shaped = (piece: string) => piece.replace("\r", "␍").replace("\uFEFF", "[BOM]");

/** Unmarked and marked pieces in turn. */
export function split(text: string, marks: Range[]): string[] {
  const cuts = [0, ...marks.filter(([from]) => from < text.length).flat(), text.length];
  return cuts.slice(1).map((cut, index) => text.slice(cuts[index], cut));
}
