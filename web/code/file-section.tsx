import "./diff.css";
import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { useReview } from "../review/context.ts";
import { type Place } from "../review/model.ts";
import { Notes, quotedLines } from "../review/notes.tsx";
import { Button } from "../ui/controls.tsx";
import { Failure, Notice } from "../ui/feedback.tsx";
import { Unavailable } from "../ui/unavailable.tsx";
import { isOwnSide, quoteOf, useCommenting } from "./commenting.ts";
import type { Cursor } from "./cursor.ts";
import { diffQuery } from "./file-diff.ts";
import { type FileChange, formOf, hasLine, storedRefs } from "./file-facts.ts";
import { FileHeader } from "./file-header.tsx";
import { FileSummary } from "./file-summary.tsx";
import { type Layout, LINE_HEIGHT, LineDiff } from "./line-diff.tsx";
import type { Line, Selection } from "./lines.ts";
import { MovedNote, useMoved } from "./moves.tsx";
import { OnceSeen } from "./once-seen.tsx";
import type { Reading } from "./reading.ts";

interface FileProps {
  file: FileChange;
  reading: Reading;
  layout: Layout;
  /** Given while it is on this file. */
  cursor: Cursor | undefined;
  onSelect: (selection: Selection | undefined) => void;
  onFold: () => void;
}

/** A guess at the height of a file's body, for the scroll bar, until it has been drawn. */
export function expectedHeight(file: FileChange): number {
  if (formOf(file) !== "text") return 48;
  if (file.unchangedIn) return innerHeight;
  const context = file.before && file.after ? 9 : 0;
  return (file.additions + file.deletions + context) * LINE_HEIGHT;
}

export function FileSection(props: FileProps) {
  const { file, reading } = props;
  return (
    <div
      className="file"
      role="group"
      aria-label={file.path}
      data-current={props.cursor !== undefined}
    >
      <FileHeader {...props} />
      {!reading.isFolded(file) &&
        (formOf(file) === "text" ? (
          <FileLines {...props} />
        ) : (
          <>
            <FileNotes file={file} where={() => true} />
            <OnceSeen onSeen={() => reading.markRead(file)}>
              <FileSummary file={file} />
            </OnceSeen>
          </>
        ))}
    </div>
  );
}

function FileLines({ file, reading, layout, cursor, onSelect }: FileProps) {
  const { revision, threads, forms } = useReview();
  const startComment = useCommenting();
  const { data: diff, error, refetch } = useQuery(diffQuery(file));
  const lacking = diff?.lacksBefore ? "before" : undefined;
  const moved = useMoved(file, !!diff);
  const isEmpty = diff?.hunks.length === 0;

  const noted = useMemo(() => {
    const lines = [...threads, ...forms].flatMap((place) =>
      place.revisionId === revision.id && place.path === file.path
        ? (lineOf(file, place) ?? [])
        : [],
    );
    const ends = moved.map((each) => ({ side: each.side, line: each[each.side].lines.end }));
    const drawn = [...lines, ...ends].filter(({ side }) => side !== lacking);
    return [...new Map(drawn.map((each) => [each.side + each.line, each])).values()];
  }, [threads, forms, revision.id, file, lacking, moved]);

  if (error) {
    return (
      <>
        <FileNotes file={file} where={() => true} />
        <div className="file-summary">
          <Unavailable refs={storedRefs(file)}>
            <Failure error={error} retry={refetch} />
          </Unavailable>
        </div>
      </>
    );
  }
  return (
    <>
      <FileNotes file={file} where={(line) => !line || isEmpty || line.side === lacking} />
      {diff?.note && (
        <Notice
          tone="accent"
          action={
            diff.omits && <Button onClick={() => reading.toggleInFull(file)}>Show all</Button>
          }
        >
          {diff.note} {diff.omits && "The file counts as read only once you have seen all of it."}
        </Notice>
      )}
      {lacking && (
        <div className="file-summary stack">
          <p>The earlier text cannot be read, so every line shows as added.</p>
          <Unavailable refs={storedRefs(file)} />
        </div>
      )}
      {diff?.matched === false && (
        <Notice tone="warn">
          Its lines could not be matched up in time, so this file shows as wholly replaced. Some may
          be unchanged.
        </Notice>
      )}
      {diff ? (
        <OnceSeen key={file.view} onSeen={() => reading.markRead(file)}>
          {!isEmpty && (
            <LineDiff
              {...{ diff, noted, moved, onSelect }}
              layout={file.unchangedIn ? "unified" : layout}
              expectedHeight={expectedHeight(file)}
              wholeFile={!file.hunks && reading.isWhole(file)}
              selection={cursor?.selection}
              renderNote={({ side, line }) => (
                <>
                  {moved.map(
                    (each) =>
                      each.side === side &&
                      each[side].lines.end === line && <MovedNote key={line} {...each} />,
                  )}
                  <FileNotes
                    beside
                    file={file}
                    where={(at) => at?.side === side && at.line === line}
                  />
                </>
              )}
              onComment={(selection) => startComment(file, selection)}
            />
          )}
        </OnceSeen>
      ) : (
        <div aria-busy style={{ height: expectedHeight(file) }} />
      )}
    </>
  );
}

/** The line that a note stands under, if this view of the file has it. */
function lineOf(file: FileChange, { side, lines }: Place): Line | undefined {
  if (!side || !lines || !isOwnSide(file, side)) return undefined;
  return hasLine(file, side, lines.end) ? { side, line: lines.end } : undefined;
}

/** Some of a file's threads and forms. Unless it is `beside` its lines, a thread quotes them. */
function FileNotes(props: { file: FileChange; where: (line?: Line) => boolean; beside?: boolean }) {
  const { file, where, beside } = props;
  return (
    <Notes
      belongs={(place) => place.path === file.path && where(lineOf(file, place))}
      contextOf={beside ? undefined : quotedLines}
      quoteOf={(place) => quoteOf(file, place)}
    />
  );
}
