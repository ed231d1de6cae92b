import { BOM } from "../../src/base/text.ts";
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

/** Makes a changed invisible character visible. */
const shaped = (piece: string) => piece.replace("\r", "␍").replace(BOM, "[BOM]");

/** Unmarked and marked pieces in turn. */
function split(text: string, marks: Range[]): string[] {
  const cuts = [0, ...marks.filter(([from]) => from < text.length).flat(), text.length];
  return cuts.slice(1).map((cut, index) => text.slice(cuts[index], cut));
}

/** The changes in a text that is rendered. */
export interface Changes extends Marking {
  /** Each line that is part of a hunk. */
  lines: Range[];
}

/** As much of a node in Markdown's HTML tree as is needed here. */
interface Node {
  type: string;
  value?: string;
  tagName?: string;
  properties?: object;
  children?: Node[];
  position?: { start: { offset?: number }; end: { offset?: number } };
}

/** What shows as the form of the text: bullets, numbers, headings, emphasis, rules, tables and fences. */
const FORMATTING = /^[\s>]*\d+[.)]\s|^\s*```[a-z]{1,10}\s*$|[\s#>*_~`|:+=-]/g;
const [UNDRAWN, DRAWN, MARKED] = [0, 1, 2];

/**
 * A rehype plugin that marks the changed words in the rendered text. Each line with a change that
 * this does not bring out, such as in a link's address or a footnote, follows as source.
 */
export function markingPlugin(source: string, { tag, marks, lines }: Changes) {
  const withMarks = (text: string, ranges: Range[]) =>
    split(text, ranges).map((piece, index) =>
      index % 2 ? element(tag, [textNode(shaped(piece))]) : textNode(piece),
    );
  const marksIn = (start: number, end: number) =>
    marks
      .filter(([from, to]) => from < end && to > start)
      .map(([from, to]): Range => [Math.max(from, start), Math.min(to, end)]);

  return () => (tree: Node) => {
    // For each character of the source.
    const shown = new Uint8Array(source.length);

    function marked(node: Node): Node[] {
      const [start, end] = [node.position?.start.offset, node.position?.end.offset];
      const isPlaced = start !== undefined && end !== undefined;
      // The first line of a code block may name its language, which is not drawn.
      if (isPlaced && node.tagName === "pre") {
        shown.fill(DRAWN, source.indexOf("\n", start) + 1 || end, end);
      }
      if (node.children) return [{ ...node, children: node.children.flatMap(marked) }];
      const { value } = node;
      if (!value || !isPlaced) return [node];
      shown.fill(DRAWN, start, end);

      // Escapes and indentation make the text shorter than its source, so each mark is looked for.
      const slack = end - start - value.length;
      const found: Range[] = [];
      for (const [from, to] of marksIn(start, end)) {
        const earliest = Math.max(found.at(-1)?.[1] ?? 0, from - start - slack);
        const at = value.indexOf(source.slice(from, to), earliest);
        if (at < 0) continue;
        found.push([at, at + to - from]);
        shown.fill(MARKED, from, to);
      }
      return withMarks(value, found);
    }

    function hidesChange([start, end]: Range): boolean {
      const own = marksIn(start, end);
      const isLost = ([from, to]: Range) => shown.subarray(from, to).some((how) => how !== MARKED);
      if (own.some(([from, to]) => from > start || source.slice(to, end).trim())) {
        return own.some(isLost);
      }
      // The whole line came or went, so its formatting is plain to see.
      const words = source.slice(start, end).replace(FORMATTING, (form) => " ".repeat(form.length));
      const least = own.length > 0 ? MARKED : DRAWN;
      return words
        .split("")
        .some((unit, at) => unit !== " " && (shown[start + at] ?? UNDRAWN) < least);
    }

    const children = tree.children?.flatMap(marked) ?? [];
    const asSource = lines.filter(hidesChange).flatMap(([start, end]) =>
      withMarks(
        source.slice(start, end),
        marksIn(start, end).map(([from, to]) => [from - start, to - start]),
      ),
    );
    if (asSource.length > 0) children.push(element("pre", asSource, { className: "as-source" }));
    return { ...tree, children };
  };
}

const textNode = (value: string): Node => ({ type: "text", value });

function element(tagName: string, children: Node[], properties = {}): Node {
  return { type: "element", tagName, properties, children };
}
