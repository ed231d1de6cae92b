import { FileCode, Folder } from "lucide-react";
import { useMemo } from "react";
import { placeIn } from "../review/model.ts";
import { Badge } from "../ui/labels.tsx";
import { SmallDiff } from "../ui/small-diff.tsx";
import { compareTexts } from "../ui/small-diff-rows.ts";

export interface Citation {
  path: string;
  lines?: { start: number; end: number } | null;
  /** Absent where the fact only concerns the path. */
  quote?: string | null;
}

export function placeOf({ path, lines }: Citation): string {
  return placeIn(path, lines);
}

export function Citations({ citations }: { citations: Citation[] }) {
  return citations.map((each, index) => <Cited key={index} before={each} after={each} />);
}

/** The code that a fact rested on, against what is there now. */
export function ChangedCitations({ before, after }: { before: Citation[]; after: Citation[] }) {
  const unmatched = new Set(after);
  const take = (matches: (each: Citation) => boolean) => {
    const found = [...unmatched].find(matches);
    if (found) unmatched.delete(found);
    return found;
  };
  // The surest matches come first: the same code, then the same file, then code that has moved.
  const pairs = before
    .map((was) => ({
      was,
      is: take(({ path, quote }) => quote === was.quote && (!!quote || path === was.path)),
    }))
    .map(({ was, is }) => ({ was, is: is ?? take(({ path }) => path === was.path) }))
    .map(({ was, is }) => ({ was, is: is ?? take(({ quote }) => !!quote && !!was.quote) }));
  return [...pairs, ...[...unmatched].map((is) => ({ was: undefined, is }))].map(
    ({ was, is }, index) => <Cited key={index} before={was} after={is} />,
  );
}

function Cited({ before, after }: { before?: Citation; after?: Citation }) {
  const [was, is] = [before?.quote, after?.quote];
  const rows = useMemo(() => compareTexts(linesOf(was), linesOf(is)), [was, is]);
  const shown = after ?? before;
  if (!shown) return null;
  return (
    <figure className="panel state-card">
      <figcaption>
        {rows.length > 0 ? <FileCode /> : <Folder />}
        <span className="mono grow">
          {before && placeOf(before) !== placeOf(shown) && `${placeOf(before)} → `}
          {placeOf(shown)}
        </span>
        {!after && <Badge tone="bad">Gone</Badge>}
        {before && after && was !== is && <Badge tone="warn">Changed</Badge>}
        {rows.length === 0 && <span className="meta">A rule for this path; not watched</span>}
      </figcaption>
      {rows.length > 0 && <SmallDiff code rows={rows} firstLine={shown.lines?.start ?? 1} />}
    </figure>
  );
}

function linesOf(quote: Citation["quote"]): string[] {
  return quote ? quote.replace(/\r?\n$/, "").split(/\r?\n/) : [];
}
