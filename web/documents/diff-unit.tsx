import { MessageSquarePlus } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { IconButton } from "../ui/controls.tsx";
import { batches, Gradual } from "../ui/gradual.tsx";
import { Marked } from "./marks.tsx";
import type { Comparison } from "./model.ts";
import { MARKED_CHARACTERS, Prose } from "./prose.tsx";
import { changesOnlySpacing, type Row, sideOf } from "./rows.ts";

export const BATCH_LINES = 120;

/** Lets the reader leave hunks out. */
export interface Choice {
  skipped: number[];
  setSkipped: (hunks: number[]) => void;
}

/** Lets the reader comment. `extend` asks for a range from the line chosen last. */
export interface Noting {
  has: (row: Row) => boolean;
  under: (row: Row) => ReactNode;
  start: (rows: Row[], extend?: boolean) => void;
}

export interface DiffProps {
  comparison: Comparison;
  rendered?: boolean;
  choice?: Choice;
  notes?: Noting;
}

/** One line or one passage, under the names of the hunks that start in it. */
export function Unit({ rows, comparison, rendered, choice, notes }: DiffProps & { rows: Row[] }) {
  const hunks = rows.flatMap(({ startsHunk, hunk }) => (startsHunk && hunk) || []);
  const isSkipped = ({ hunk }: Row) => hunk !== undefined && choice?.skipped.includes(hunk);
  const changed = rows.filter(({ hunk }) => hunk);
  const line = (row: Row, index: number) => (
    <Line key={index} row={row} skipped={!!isSkipped(row)} notes={notes} />
  );
  const skipped = changed.length > 0 && changed.every(isSkipped);
  return (
    <>
      {hunks.length > 0 && (
        <div className="hunk-head meta" tabIndex={-1} data-hunk={hunks[0]}>
          {hunks.map((hunk) => (
            <HunkLabel key={hunk} hunk={hunk} of={comparison.hunkCount} choice={choice} />
          ))}
        </div>
      )}
      {rendered && (changed.length === 0 || rendersChanges(rows)) ? (
        <Passage rows={rows} skipped={skipped} notes={notes} />
      ) : (
        <Lines rows={rows} draw={line} />
      )}
      {notes && rows.filter(notes.has).map(notes.under)}
    </>
  );
}

/** Where rendering would not show what changed, the passage stays as source. */
function rendersChanges(rows: Row[]): boolean {
  const length = rows.reduce((sum, { text }) => sum + text.length, 0);
  return length <= MARKED_CHARACTERS && !changesOnlySpacing(rows);
}

function HunkLabel({ hunk, of, choice }: { hunk: number; of: number; choice?: Choice }) {
  const name = `Hunk ${hunk} of ${of}`;
  if (!choice) return <span>{name}</span>;
  const others = choice.skipped.filter((each) => each !== hunk);
  const taken = others.length === choice.skipped.length;
  return (
    <label className="choice">
      <input
        type="checkbox"
        checked={taken}
        onChange={() => choice.setSkipped(taken ? [...others, hunk] : others)}
      />
      {name}
      {!taken && ", left out"}
    </label>
  );
}

/** A passage that stays as source can be the whole document. */
function Lines({ rows, draw }: { rows: Row[]; draw: (row: Row, index: number) => ReactNode }) {
  if (rows.length <= BATCH_LINES) return rows.map(draw);
  return batches(rows, () => 1, BATCH_LINES).map((batch, index) => (
    <Gradual key={index} lines={batch.length} now={index === 0}>
      {() => batch.map(draw)}
    </Gradual>
  ));
}

function Line({ row, skipped, notes }: { row: Row; skipped: boolean; notes?: Noting }) {
  const { kind, text, before, after, marks } = row;
  const marking = marks && { tag: kind === "added" ? ("ins" as const) : ("del" as const), marks };
  return (
    <div
      className="line"
      data-kind={kind}
      data-skipped={skipped}
      data-before={before}
      data-after={after}
    >
      {notes ? (
        <button
          type="button"
          className="gutter"
          aria-label={`Comment on ${after ? "line" : "old line"} ${after ?? before}`}
          title="Comment. With Shift, on all lines from the last one chosen."
          onClick={({ shiftKey }) => notes.start([row], shiftKey)}
        >
          {after ?? before}
        </button>
      ) : (
        <span className="gutter">{after ?? before}</span>
      )}
      <span className="line-text">
        <Marked text={text.replace(/\n$/, "")} marking={marking} />
      </span>
    </div>
  );
}

function Passage({ rows, skipped, notes }: { rows: Row[]; skipped: boolean; notes?: Noting }) {
  const sides = useMemo(() => {
    const kinds = rows.some(({ hunk }) => hunk)
      ? (["removed", "added"] as const)
      : (["same"] as const);
    return kinds.map((kind) => {
      const side = kind === "removed" ? "before" : "after";
      const { text, ...changes } = sideOf(rows, side);
      const own = rows.filter((row) => row[side] && row.text.trim());
      const marking = { tag: kind === "added" ? ("ins" as const) : ("del" as const), ...changes };
      return { kind, text, marking, own, line: own[0]?.[side] };
    });
  }, [rows]);
  const shown = sides.filter(({ line }) => line);
  const last = shown.at(-1);
  return (
    <div className="passage">
      <div className="passage-sides">
        {shown.map(({ kind, text, marking, line }) => (
          <div key={kind} data-kind={kind} data-skipped={skipped}>
            {kind !== "same" && <span className="visually-hidden">{kind}:</span>}
            <Prose text={text} marking={marking} continues={line !== 1} />
          </div>
        ))}
      </div>
      {notes && last && (
        <IconButton
          icon={MessageSquarePlus}
          label={`Comment on the passage at line ${last.line}`}
          onClick={() => notes.start(last.own)}
        />
      )}
    </div>
  );
}
