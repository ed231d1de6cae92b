import { useVirtualizer as useScroller } from "@pierre/diffs/react";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useState } from "react";
import { useLinkedPlace } from "../review/linked.ts";
import { isOwnSide } from "./commenting.ts";
import type { Cursor } from "./cursor.ts";
import type { FileChange } from "./file-facts.ts";
import { HEADER_HEIGHT } from "./file-header.tsx";
import { useFileKeys } from "./file-keys.ts";
import { expectedHeight, FileSection } from "./file-section.tsx";
import type { Layout } from "./line-diff.tsx";
import type { Reading } from "./reading.ts";

interface FileListProps {
  files: FileChange[];
  reading: Reading;
  layout: Layout;
  cursor: Cursor;
  setCursor: (cursor: Cursor) => void;
  /** Each new value is scrolled to. */
  jump: Cursor | undefined;
  jumpTo: (cursor: Cursor) => void;
}

/** Every file in one scrolling column. Only those near the screen exist, or are fetched. */
export function FileList({
  files,
  reading,
  layout,
  cursor,
  setCursor,
  jump,
  jumpTo,
}: FileListProps) {
  const scroller = useScroller();
  const [root, setRoot] = useState<HTMLElement | null>(null);
  useEffect(() => {
    const element = scroller?.getRoot();
    if (element instanceof HTMLElement) setRoot(element);
  }, [scroller]);

  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => root,
    estimateSize(index) {
      const file = files[index];
      return HEADER_HEIGHT + (file && !reading.isFolded(file) ? expectedHeight(file) : 0);
    },
    initialRect: { width: innerWidth, height: innerHeight },
    overscan: 1,
    useFlushSync: false,
  });
  // What is on screen stays put when a file above it turns out taller or shorter than expected.
  list.shouldAdjustScrollPositionOnItemSizeChange = ({ start, end }) => {
    const { scrollTop = 0, clientHeight = 0 } = root ?? {};
    const isComingIn = list.scrollDirection === "backward" && start < scrollTop - 1;
    return end <= scrollTop + (isComingIn ? clientHeight : 1);
  };
  const items = list.getVirtualItems();

  const arrive = useEffectEvent((target: Cursor) => {
    // The list's own scrolling would keep pulling back to the file's top, away from a line in it.
    root?.scrollTo({ top: list.getOffsetForIndex(target.index, "start")?.[0] });
  });
  useEffect(() => {
    if (jump && root) arrive(jump);
  }, [jump, root]);

  // The cursor follows the scrolling, so that a key never acts on a file out of sight.
  const { startIndex = 0, endIndex = 0 } = list.range ?? {};
  const follow = useEffectEvent(() => {
    // Just after a jump, the list has yet to hear of it.
    if (!root || Math.abs((list.scrollOffset ?? 0) - root.scrollTop) > 1) return;
    if (cursor.index < startIndex || cursor.index > endIndex) setCursor({ index: startIndex });
  });
  useEffect(() => follow(), [startIndex, endIndex, list.isScrolling]);

  useLinkedPlace(({ path, side, lines }) => {
    const index = files.findIndex((file) => file.path === path);
    const file = files[index];
    if (!file) return;
    reading.setFolded(file, false);
    const isShown = side && lines && isOwnSide(file, side);
    jumpTo({
      index,
      selection: isShown ? { side, anchor: lines.start, head: lines.end } : undefined,
    });
  });
  useFileKeys({ files, reading, cursor, setCursor, jumpTo });

  const above = items[0]?.start ?? 0;
  return (
    <div style={{ paddingTop: above, minHeight: list.getTotalSize() }}>
      {items.map(({ index, key }) => {
        const file = files[index];
        return (
          file && (
            <div key={key} data-index={index} ref={list.measureElement}>
              <FileSection
                {...{ file, reading, layout }}
                cursor={cursor.index === index ? cursor : undefined}
                onSelect={(selection) => setCursor({ index, selection })}
                onFold={() => index === startIndex && jumpTo({ index })}
              />
            </div>
          )
        );
      })}
    </div>
  );
}
