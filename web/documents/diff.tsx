import "./diff.css";
import { UnfoldVertical } from "lucide-react";
import { Fragment, useMemo, useState } from "react";
import { count } from "../ui/format.ts";
import { batches, Gradual } from "../ui/gradual.tsx";
import { useStored } from "../ui/stored.ts";
import { BATCH_LINES, type DiffProps, Unit } from "./diff-unit.tsx";
import { isAllNew, passagesOf, type Row } from "./rows.ts";

const CONTEXT_LINES = 3;

export const DIFF_VIEWS: [string, string][] = [
  ["source", "Source"],
  ["rendered", "Rendered"],
];

/** A text that is all new, such as a plan, has no old lines to compare, so it opens as it reads. */
export function useDiffView(isNew = false) {
  return useStored(isNew ? "new-document-view" : "document-diff", isNew ? "rendered" : "source");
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
    <div className="prose-diff" data-new={(rendered && isAllNew(rows)) || undefined}>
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

const SHORTEST_FOLD = 8;

export interface Entry {
  rows: Row[];
  folded?: boolean;
  noted?: boolean;
}

const heightOf = ({ rows, folded }: Entry) => (folded ? 1 : rows.length);

/** Folds each long stretch that is far from every change and comment. */
function fold(
  units: Row[][],
  context: number,
  unfolded: Row[],
  isNoted?: (row: Row) => boolean,
): Entry[] {
  const entries = units.map((rows) => ({ rows, noted: isNoted && rows.some(isNoted) }));
  const isNear = new Uint8Array(units.length);
  for (const [index, { rows, noted }] of entries.entries()) {
    const matters = noted || rows.some(({ hunk }) => hunk);
    if (matters) isNear.fill(1, Math.max(0, index - context), index + context + 1);
  }
  const stretches: Entry[][] = [];
  for (const [index, entry] of entries.entries()) {
    if (index === 0 || isNear[index] || isNear[index - 1]) stretches.push([]);
    stretches.at(-1)?.push(entry);
  }
  let index = 0;
  return stretches.flatMap((stretch) => {
    const isFar = !isNear[index];
    index += stretch.length;
    const rows = stretch.flatMap((entry) => entry.rows);
    const folds =
      isFar && rows.length >= SHORTEST_FOLD && !unfolded.some((row) => rows.includes(row));
    return folds ? { rows, folded: true } : stretch;
  });
}
