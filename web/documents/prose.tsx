import { useMemo } from "react";
import { bomOf, withoutBom } from "../../src/base/text.ts";
import { batches, Gradual } from "../ui/gradual.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { type Changes, Marked, markingPlugin } from "./marks.tsx";
import { linesOf, passagesOf, type Range, sideOf } from "./rows.ts";

const FRONT_MATTER = /^---[ \t]*\r?\n.*?\n(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/s;
const BATCH_CHARACTERS = 12_000;
/** A longer text is drawn in batches, without marks. */
export const MARKED_CHARACTERS = 2 * BATCH_CHARACTERS;

/** A document as it reads. `continues` says that the text is not the document's start. */
export function Prose(props: { text: string; marking?: Changes; continues?: boolean }) {
  const { text, marking, continues } = props;
  const front = continues ? "" : bomOf(text) + (FRONT_MATTER.exec(withoutBom(text))?.[0] ?? "");
  const body = text.slice(front.length);
  const plugins = useMemo(() => {
    if (!marking) return undefined;
    const moved = (ranges: Range[]) =>
      ranges
        .filter(([, to]) => to > front.length)
        .map(([from, to]): Range => [Math.max(0, from - front.length), to - front.length]);
    const { tag, marks, lines } = marking;
    return [markingPlugin(body, { tag, marks: moved(marks), lines: moved(lines) })];
  }, [body, front, marking]);
  return (
    <div className="prose">
      {front.trim() && (
        <pre>
          <Marked text={front.trimEnd()} marking={marking} />
        </pre>
      )}
      {body.length > MARKED_CHARACTERS ? (
        <Long text={body} />
      ) : (
        <Markdown
          text={body}
          plugins={plugins}
          diagrams={marking?.lines.length ? "withSource" : "alone"}
        />
      )}
    </div>
  );
}

function Long({ text }: { text: string }) {
  const parts = useMemo(() => {
    const rows = linesOf(text).map((line, index) => ({
      kind: "same" as const,
      text: line,
      after: index + 2,
    }));
    const passages = passagesOf(rows).map((passage) => sideOf(passage, "after").text);
    return batches(passages, ({ length }) => length, BATCH_CHARACTERS).map((batch) =>
      batch.join(""),
    );
  }, [text]);
  return parts.map((part, index) => (
    <Gradual key={index} lines={part.length / 60} now={index === 0}>
      {() => <Markdown text={part} diagrams="alone" />}
    </Gradual>
  ));
}
