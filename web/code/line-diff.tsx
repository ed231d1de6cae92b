import type { FileDiffMetadata, FileDiffOptions, SelectedLineRange } from "@pierre/diffs";
import {
  FileDiff,
  useStableCallback,
  useVirtualizer,
  VirtualizerContext,
} from "@pierre/diffs/react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { keepHiddenMarked } from "../ui/hidden.ts";
import { bringIntoView, type Drawn } from "./bring-into-view.ts";
import { THEME } from "./highlighter.tsx";
import type { Line, Selection } from "./lines.ts";
import { type Moved, markMoved } from "./moves.tsx";

export type Layout = "unified" | "split";

interface LineDiffProps {
  diff: FileDiffMetadata;
  layout: Layout;
  wholeFile: boolean;
  /** Held open until the lines are drawn, so that the files below stay out of sight. */
  expectedHeight: number;
  selection: Selection | undefined;
  /** The lines that have something beneath them. */
  noted: Line[];
  moved: Moved[];
  renderNote: (line: Line) => ReactNode;
  onSelect: (selection: Selection | undefined) => void;
  onComment: (selection: Selection) => void;
}

export const LINE_HEIGHT = 20;
/** A longer file draws only the lines near the screen. */
const DRAWN_WHOLE_LINES = 300;

const STYLES = `
  [data-line][data-moved] { background: light-dark(#e3f2fb, #10283a); }
  [data-no-newline] span { opacity: 1; color: var(--muted); }
  [data-utility-button] { width: 24px; height: 24px; margin: -2px calc(1ch - 24px) -2px 0; }
`;

const metrics = { hunkLineCount: 50, lineHeight: LINE_HEIGHT, diffHeaderHeight: 0, spacing: 0 };
const sides = { before: "deletions", after: "additions" } as const;
const sideOf = (side: SelectedLineRange["side"]) => (side === "deletions" ? "before" : "after");

/** One file's changed lines, with whatever is noted beneath them. */
export function LineDiff({
  diff,
  layout,
  wholeFile,
  selection,
  noted,
  moved,
  ...props
}: LineDiffProps) {
  const virtualizer = useVirtualizer();
  const drawn = useRef<Drawn>(undefined);
  const [ready, setReady] = useState(false);
  const onSelect = useStableCallback(props.onSelect);
  const onComment = useStableCallback(props.onComment);
  const colourMoved = useStableCallback((host: HTMLElement) => markMoved(host, moved));
  useEffect(() => drawn.current && markMoved(drawn.current.host, moved), [moved]);

  // The + is pinned to selected lines. Once they have a comment form, moving the pointer frees it.
  const selected = JSON.stringify(selection);
  const isCommented = useRef(false);
  useEffect(() => {
    const note = ({ target }: Event) => {
      if (target instanceof HTMLTextAreaElement) isCommented.current = true;
    };
    isCommented.current = false;
    if (selected) window.addEventListener("focusin", note);
    return () => window.removeEventListener("focusin", note);
  }, [selected]);

  const options = useMemo(
    (): FileDiffOptions<undefined, undefined> => ({
      theme: THEME,
      unsafeCSS: STYLES,
      diffStyle: layout,
      overflow: "wrap",
      diffIndicators: "classic",
      hunkSeparators: "line-info-basic",
      expandUnchanged: wholeFile,
      expansionLineCount: 20,
      disableFileHeader: true,
      enableLineSelection: true,
      enableGutterUtility: true,
      lineHoverHighlight: "number",
      onLineEnter() {
        if (isCommented.current) onSelect(undefined);
        queueMicrotask(() => drawn.current && nameButtons(drawn.current.host));
      },
      onLineSelectionChange: (range) => onSelect(range ? fromRange(range) : undefined),
      onLineSelectionEnd: (range) => onSelect(range ? fromRange(range) : undefined),
      onGutterUtilityClick: (range) => onComment(fromRange(range)),
      onPostRender(host, instance, phase) {
        if (phase === "unmount") return;
        drawn.current = { host, instance };
        nameButtons(host);
        colourMoved(host);
        if (host.shadowRoot) keepHiddenMarked(host.shadowRoot);
        setReady(true);
      },
    }),
    [layout, wholeFile, onSelect, onComment, colourMoved],
  );

  const annotations = useMemo(
    () => noted.map(({ side, line }) => ({ side: sides[side], lineNumber: line })),
    [noted],
  );

  // A comment may sit on a line that the diff would fold away.
  useEffect(() => {
    if (!ready) return;
    for (const { lineNumber, side } of annotations) {
      drawn.current?.instance.revealLine(lineNumber, side);
    }
  }, [ready, annotations]);

  useEffect(() => {
    if (!ready || !drawn.current || !virtualizer || !selection) return undefined;
    return bringIntoView(drawn.current, virtualizer, selection.head, sides[selection.side]);
  }, [ready, selection, virtualizer]);

  const isLong = Math.max(diff.additionLines.length, diff.deletionLines.length) > DRAWN_WHOLE_LINES;
  return (
    <VirtualizerContext value={isLong ? virtualizer : undefined}>
      <FileDiff
        fileDiff={diff}
        options={options}
        metrics={metrics}
        style={ready ? undefined : { minHeight: props.expectedHeight }}
        selectedLines={selection ? toRange(selection) : null}
        lineAnnotations={annotations}
        renderAnnotation={({ side, lineNumber }) =>
          props.renderNote({ side: sideOf(side), line: lineNumber })
        }
      />
    </VirtualizerContext>
  );
}

function toRange({ side, anchor, head }: Selection): SelectedLineRange {
  return { side: sides[side], start: anchor, end: head };
}

/** A comment lies on one side, so a drag that crosses to the other starts afresh there. */
function fromRange({ side, start, endSide = side, end }: SelectedLineRange): Selection {
  return { side: sideOf(endSide), anchor: endSide === side ? start : end, head: end };
}

/** The library draws its icon buttons without names. */
function nameButtons({ shadowRoot }: HTMLElement): void {
  for (const button of shadowRoot?.querySelectorAll("[data-expand-button]:has(svg)") ?? []) {
    button.ariaLabel = "Show more lines";
  }
  shadowRoot?.querySelector("[data-utility-button]")?.setAttribute("aria-label", "Comment here");
}
