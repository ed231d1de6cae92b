import "./diff.css";
import { UnfoldVertical } from "lucide-react";
import { Fragment, useMemo, useState } from "react";
import { count } from "../ui/format.ts";
import { batches, Gradual } from "../ui/gradual.tsx";
import { useStored } from "../ui/stored.ts";
import { BATCH_LINES, type DiffProps, Unit } from "./diff-unit.tsx";
import { type Entry, fold, heightOf } from "./fold.ts";
import { passagesOf, type Row } from "./rows.ts";

const CONTEXT_LINES = 3;

export const DIFF_VIEWS: [string, string][] = [
  ["source", "Source"],
  ["rendered", "Rendered"],
];

export function useDiffView() {
  return useStored("document-diff", "source");
}

/** Both views show the same rows: one by one as source, or a passage at a time as it reads. */
export function Diff(props: DiffProps) {
  const { comparison, rendered, notes } = props;
  const { rows, titles, hunkCount } = comparison;
  const [unfolded, setUnfolded] = useState<Row[]>([]);
  const units = useMemo(
    () => (rendered ? passagesOf(rows) : rows.map((row) => [row])),
    [rows, rendered],
  );
  const entries = useMemo(
    () => fold(units, rendered ? 1 : CONTEXT_LINES, unfolded, notes?.has),
    [units, rendered, unfolded, notes],
  );

  const draw = ({ rows, folded }: Entry) => (
    <Fragment key={`${rows[0]?.before}:${rows[0]?.after}`}>
      {folded ? (
        <button
          type="button"
          className="fold"
          onClick={() => setUnfolded([...unfolded, ...rows.slice(0, 1)])}
        >
          <UnfoldVertical /> Show {count(rows.length, "unchanged line")}
        </button>
      ) : (
        <Unit {...props} rows={rows} />
      )}
    </Fragment>
  );
  return (
    <div className="prose-diff">
      {titles[0] !== titles[1] && (
        <p className="retitled">
          <span className="muted">Title</span> <del>{titles[0]}</del> <ins>{titles[1]}</ins>
        </p>
      )}
      {hunkCount === 0 && <p className="retitled muted">The bodies are the same.</p>}
      {batches(entries, heightOf, BATCH_LINES).map((batch, index) => (
        <Gradual
          key={index}
          lines={batch.reduce((sum, entry) => sum + heightOf(entry), 0)}
          now={index === 0 || batch.some(({ noted }) => noted)}
        >
          {() => batch.map(draw)}
        </Gradual>
      ))}
    </div>
  );
}
