import { useMemo } from "react";
import { SmallDiff } from "../ui/small-diff.tsx";
import { compareTexts } from "../ui/small-diff-rows.ts";
import type { Suggestion } from "./pending.ts";

const linesOf = (text: string) => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));

export function SuggestedChange({ quote, text }: Suggestion) {
  const rows = useMemo(() => compareTexts(linesOf(`${quote}\n`), linesOf(text)), [quote, text]);
  return (
    <figure className="panel suggested">
      <figcaption className="meta">Suggested change</figcaption>
      <SmallDiff code rows={rows} />
    </figure>
  );
}

export function SuggestionField(props: { value: Suggestion; onChange: (to: Suggestion) => void }) {
  const { quote, text, isOff } = props.value;
  if (isOff) return <p className="reasons">Your suggestion is off, and will not be sent.</p>;
  return (
    <label className="suggestion-field">
      <span className="muted">
        {text === "" ? "Delete these lines" : "Replace these lines with"}
      </span>
      <textarea
        className="mono"
        aria-label="Suggested text"
        spellCheck={false}
        value={text}
        onChange={({ target }) => props.onChange({ quote, text: target.value })}
      />
    </label>
  );
}
