import { useMemo } from "react";
import { batches, Gradual } from "../ui/gradual.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Marked, type Marking, markingPlugin } from "./marks.tsx";
import { linesOf, passagesOf, type Range, sideOf } from "./rows.ts";

const FRONT_MATTER = /^\uFEFF?(?:---[ \t]*\r?\n.*?\n(?:---|\.\.\.)[ \t]*(?:\r?\n|$))?/s;
const BATCH_CHARACTERS = 12_000;

/** A document as it reads. `continues` says that the text is not the document's start. */
export function Prose(props: { text: string; marking?: Marking; continues?: boolean }) {
  const { text, marking, continues } = props;
  const front = (!continues && FRONT_MATTER.exec(text)?.[0]) || "";
  const body = text.slice(front.length);
  const plugins = useMemo(() => {
    const moved = marking?.marks.map(
      ([from, to]): Range => [from - front.length, to - front.length],
    );
    return marking && moved && [markingPlugin(body, { ...marking, marks: moved })];
  }, [body, front, marking]);
  return (
    <div className="prose">
      {front.trim() && (
        <pre>
          <Marked text={front.trimEnd()} marking={marking} />
        </pre>
      )}
      {body.length > 2 * BATCH_CHARACTERS ? (
        <Long text={body} />
      ) : (
        <Markdown text={body} plugins={plugins} />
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
      {() => <Markdown text={part} />}
    </Gradual>
  ));
}
