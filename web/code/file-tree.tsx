import { useVirtualizer } from "@tanstack/react-virtual";
import {
  Check,
  ChevronDown,
  ChevronRight,
  File,
  MessageSquare,
  SquareArrowRight,
  SquareDot,
  SquareMinus,
  SquarePlus,
} from "lucide-react";
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from "react";
import { comparePaths } from "../../src/kinds/code/brief/order.ts";
import { useReview } from "../review/context.ts";
import { EditorChoice } from "./editor.tsx";
import type { FileChange } from "./file-facts.ts";
import type { Reading } from "./reading.ts";
import { treeRows } from "./tree.ts";
import { UnchangedMatches } from "./unchanged.tsx";

const ROW_HEIGHT = 26;

const statusIcons = {
  added: <SquarePlus data-tone="good" />,
  modified: <SquareDot data-tone="neutral" />,
  deleted: <SquareMinus data-tone="bad" />,
  renamed: <SquareArrowRight data-tone="accent" />,
};

export function FileTree(props: {
  files: FileChange[];
  current: number;
  reading: Reading;
  onPick: (index: number) => void;
  onOpen: (path: string) => void;
}) {
  const { files, reading, onPick } = props;
  const { threads, forms, revision } = useReview();
  const [filter, setFilter] = useState("");
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());

  const indexes = useMemo(() => new Map(files.map(({ path }, index) => [path, index])), [files]);
  const rows = useMemo(() => {
    const paths = [...indexes.keys()].filter((path) =>
      path.toLowerCase().includes(filter.toLowerCase()),
    );
    return treeRows(paths.sort(comparePaths), filter ? new Set() : closed);
  }, [indexes, filter, closed]);
  const discussed = new Set(
    [...threads.filter((each) => !each.resolved), ...forms]
      .filter((each) => each.revisionId === revision.id)
      .map(({ path }) => path),
  );

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 5,
    useFlushSync: false,
  });
  const currentRow = rows.findIndex(({ path }) => indexes.get(path) === props.current);
  useEffect(() => {
    if (currentRow >= 0) list.scrollToIndex(currentRow);
  }, [list, currentRow]);

  function choose(path: string) {
    const index = indexes.get(path);
    if (index !== undefined) onPick(index);
    else setClosed(closed.symmetricDifference(new Set([path])));
  }

  function onFilterKey(event: KeyboardEvent<HTMLInputElement>) {
    const first = rows.find(({ path }) => indexes.has(path));
    if (event.key === "Enter" && first) choose(first.path);
    if (event.key === "Enter" || event.key === "Escape") event.currentTarget.blur();
  }

  return (
    <nav className="file-tree" aria-label="Files">
      <input
        id="file-filter"
        type="search"
        aria-label="Find a file"
        placeholder="Find a file"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
        onKeyDown={onFilterKey}
      />
      <UnchangedMatches
        filter={filter}
        isListed={(path) => indexes.has(path)}
        onOpen={props.onOpen}
      />
      <div className="file-tree-rows" ref={scroller}>
        {rows.length === 0 && <p className="padded muted">No changed path has that in it.</p>}
        <div style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start, size }) => {
            const { path = "", name = "", depth = 0 } = rows[index] ?? {};
            const file = files[indexes.get(path) ?? -1];
            return (
              <button
                key={path}
                type="button"
                title={file ? `${path} (${file.unchangedIn ? "not changed" : file.status})` : path}
                aria-current={index === currentRow}
                aria-expanded={file ? undefined : !closed.has(path)}
                data-muted={!file || reading.isViewed(file)}
                style={{ top: start, height: size, paddingLeft: 8 + depth * 12 }}
                onClick={() => choose(path)}
              >
                {file ? (
                  file.unchangedIn ? (
                    <File />
                  ) : (
                    statusIcons[file.status]
                  )
                ) : closed.has(path) ? (
                  <ChevronRight />
                ) : (
                  <ChevronDown />
                )}
                <span className="truncate grow">{file ? name : name.slice(0, -1)}</span>
                {discussed.has(path) && <MessageSquare data-tone="accent" />}
                {file && reading.isViewed(file) && <Check />}
              </button>
            );
          })}
        </div>
      </div>
      <EditorChoice />
    </nav>
  );
}
