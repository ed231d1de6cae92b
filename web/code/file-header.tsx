import {
  Braces,
  ChevronDown,
  ChevronRight,
  MessageSquare,
  MessageSquarePlus,
  UnfoldVertical,
} from "lucide-react";
import { isNotebook } from "../../src/kinds/code/brief/notebook.ts";
import { ChangeSize } from "../review/badges.tsx";
import { useReview } from "../review/context.ts";
import { IconButton } from "../ui/controls.tsx";
import { Deferred } from "../ui/deferred.tsx";
import { labelOf } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";
import { useCommenting } from "./commenting.ts";
import type { Cursor } from "./cursor.ts";
import { EditorLink } from "./editor.tsx";
import { describeMode, type FileChange, foldReason, formOf } from "./file-facts.ts";
import type { Reading } from "./reading.ts";

export const HEADER_HEIGHT = 37;

interface FileHeaderProps {
  file: FileChange;
  reading: Reading;
  cursor: Cursor | undefined;
  onFold: () => void;
}

export function FileHeader({ file, reading, cursor, onFold }: FileHeaderProps) {
  const { revision, threads } = useReview();
  const startComment = useCommenting();
  const folded = reading.isFolded(file);
  const nameStart = file.path.lastIndexOf("/") + 1;
  const mode = describeMode(file);
  const notes = [
    foldReason(file),
    file.unchangedIn && "not changed",
    file.status !== "modified" && file.status,
    file.whole === null && "left the change",
  ];
  const threadCount = threads.filter(
    (each) => each.revisionId === revision.id && each.path === file.path,
  ).length;

  function comment() {
    reading.setFolded(file, false);
    startComment(file);
  }

  return (
    <div className="file-header">
      <button
        type="button"
        className="inline"
        title={file.oldPath ? `${file.oldPath} → ${file.path}` : file.path}
        aria-expanded={!folded}
        onClick={() => {
          reading.setFolded(file, !folded);
          onFold();
        }}
      >
        {folded ? <ChevronRight /> : <ChevronDown />}
        <span className="file-path mono">
          <span className="truncate muted">
            {file.oldPath && `${file.oldPath} → `}
            {file.path.slice(0, nameStart)}
          </span>
          <strong className="truncate">{file.path.slice(nameStart)}</strong>
        </span>
      </button>
      {mode && <Badge tone="warn">{labelOf(mode)}</Badge>}
      <span className="inline wide-only">
        {notes.map((note) => note && <Badge key={note}>{labelOf(note)}</Badge>)}
      </span>
      <span className="file-tools">
        {folded && threadCount > 0 && (
          <span className="inline" title="Threads">
            <MessageSquare /> {threadCount}
          </span>
        )}
        {!file.unchangedIn && <ChangeSize additions={file.additions} deletions={file.deletions} />}
        {isNotebook(file.path) && (file.view || reading.isInFull(file)) && (
          <IconButton
            icon={Braces}
            label="Show the notebook's JSON"
            aria-pressed={!file.view}
            onClick={() => reading.toggleInFull(file)}
          />
        )}
        <span className="wide-only">
          <Deferred>
            <EditorLink file={file} selection={cursor?.selection} isCurrent={!!cursor} />
          </Deferred>
        </span>
        {!folded && file.before && file.after && !file.hunks && formOf(file) === "text" && (
          <IconButton
            icon={UnfoldVertical}
            label="Show the whole file"
            aria-pressed={reading.isWhole(file)}
            onClick={() => reading.toggleWhole(file)}
          />
        )}
        <IconButton icon={MessageSquarePlus} label="Comment on this file" onClick={comment} />
        <label className="choice">
          <input
            type="checkbox"
            aria-label="Viewed"
            checked={reading.isViewed(file)}
            onChange={() => {
              reading.toggleViewed(file);
              onFold();
            }}
          />
          <span className="wide-only">Viewed</span>
        </label>
      </span>
    </div>
  );
}
