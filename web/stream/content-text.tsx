import { Fragment, useState } from "react";
import { useText } from "../api/queries.ts";
import { Button } from "../ui/controls.tsx";
import { Failure, Notice } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";

/** The text of one content, and the rest of it on request. JSON reads field by field. */
export function ContentText(props: { of: string; start: string; truncated: boolean }) {
  const { of: ref, start, truncated } = props;
  const [wantsAll, setWantsAll] = useState(false);
  const whole = useText(wantsAll ? ref : undefined);
  const text = whole.data ?? start;
  // A file is shown as it was written.
  const fields = ref.startsWith("text:") ? parseObject(text) : undefined;
  return (
    <>
      {fields ? <Fields of={fields} /> : <pre>{text}</pre>}
      {truncated && !whole.data && (
        <Notice tone="accent" action={<Button onClick={() => setWantsAll(true)}>Show all</Button>}>
          These are the first {count(text.length, "character")}.
        </Notice>
      )}
      {whole.error && <Failure error={whole.error} retry={whole.refetch} />}
    </>
  );
}

function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return hasFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const hasFields = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

function Fields({ of }: { of: object }) {
  return (
    <dl className="facts content-fields">
      {[...leavesOf(of)].map(([path, text], index) => (
        <Fragment key={index}>
          <dt className="mono">{path}</dt>
          <dd>{text}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** A list of plain values takes a line for each. */
function* leavesOf(value: unknown, path = ""): Generator<[path: string, text: string]> {
  const plain = (held: unknown) => (typeof held === "string" ? held : JSON.stringify(held));
  if (!hasFields(value)) yield [path, plain(value)];
  else if (Array.isArray(value) && !value.some(hasFields))
    yield [path, value.map(plain).join("\n")];
  else {
    for (const [name, held] of Object.entries(value))
      yield* leavesOf(held, path ? `${path}.${name}` : name);
  }
}
