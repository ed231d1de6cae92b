import "./code.css";
import { Virtualizer } from "@pierre/diffs/react";
import { Equal, PanelLeft, Pilcrow } from "lucide-react";
import { useMemo, useState } from "react";
import type { CodeChange } from "../../src/kinds/code/schema.ts";
import { Refusal } from "../api/client.ts";
import { useReview } from "../review/context.ts";
import { useLinkedPlace } from "../review/linked.ts";
import { ChangeBar } from "../review/round.tsx";
import { IconButton, Segmented } from "../ui/controls.tsx";
import { Empty, Failure, Loaded, Notice } from "../ui/feedback.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { useMinWidth } from "../ui/media.ts";
import { useStored } from "../ui/stored.ts";
import { Unavailable } from "../ui/unavailable.tsx";
import type { Cursor } from "./cursor.ts";
import { Drafts } from "./drafts.tsx";
import type { FileChange } from "./file-facts.ts";
import { FileList } from "./file-list.tsx";
import { FileTree } from "./file-tree.tsx";
import { Highlighter } from "./highlighter.tsx";
import type { Layout } from "./line-diff.tsx";
import { type Reading, useReading } from "./reading.ts";
import { useShownFiles } from "./shown-files.ts";
import { useUnchangedFiles } from "./unchanged.tsx";

export function CodeBody() {
  const { revision, round } = useReview();
  const query = useShownFiles();
  useLinkedPlace(({ path }) => {
    // This round may have left that file alone.
    if (!query.data?.some((file) => file.path === path)) round.setWhole(true);
  }, query.data !== undefined);

  const reading = useReading();
  const roomy = useMinWidth(720);
  const [preferred, setLayout] = useStored<Layout>("diff-layout", "unified");
  const layout = roomy ? preferred : "unified";
  const [treeOpen = roomy, setTreeOpen] = useState<boolean>();

  function findFile() {
    setTreeOpen(true);
    requestAnimationFrame(() => document.getElementById("file-filter")?.focus());
  }
  useShortcuts("Files", [
    { keys: "f", label: "Find a file", run: findFile },
    { keys: "W", label: "Hide or show whitespace changes", run: reading.toggleWhitespace },
    {
      keys: "s",
      label: "Split or unified",
      run: () => setLayout(layout === "split" ? "unified" : "split"),
    },
  ]);

  if (query.error instanceof Refusal && !query.data) {
    return (
      <div className="padded">
        <Unavailable refs={[(revision.change as CodeChange).files]}>
          <Failure error={query.error} retry={query.refetch} />
        </Unavailable>
      </div>
    );
  }
  return (
    <>
      <ChangeBar
        start={
          <IconButton
            icon={PanelLeft}
            label="File tree"
            aria-pressed={treeOpen}
            onClick={() => setTreeOpen(!treeOpen)}
          />
        }
        end={
          <>
            {query.data && <ViewedCount files={query.data} reading={reading} />}
            <IconButton
              icon={Pilcrow}
              label="Hide whitespace changes"
              aria-pressed={reading.hidesWhitespace}
              onClick={reading.toggleWhitespace}
            />
            {roomy && (
              <Segmented
                label="Diff layout"
                value={layout}
                options={[
                  ["unified", "Unified"],
                  ["split", "Split"],
                ]}
                onChange={setLayout}
              />
            )}
          </>
        }
      />
      {(revision.change as CodeChange).hunksOnly && (
        <Notice tone="warn">
          This revision was imported with its hunks only, so it cannot expand or land.
        </Notice>
      )}
      {query.notCompared && (
        <Notice tone="warn">
          The revisions cannot be compared, so this is the whole change. {query.notCompared.message}
        </Notice>
      )}
      <Drafts lines={query.drafts} />
      <Loaded query={query}>
        {(files) =>
          round.since && files.length === 0 ? (
            <Empty icon={Equal} title={`Nothing has changed since revision ${round.since.number}`}>
              What you have read, and what only a newer base brought, is left out.
            </Empty>
          ) : (
            <Files
              key={round.since?.id}
              {...{ files, reading, layout, treeOpen }}
              onPick={() => roomy || setTreeOpen(false)}
            />
          )
        }
      </Loaded>
    </>
  );
}

function ViewedCount({ files, reading }: { files: FileChange[]; reading: Reading }) {
  const viewed = files.filter(reading.isViewed).length;
  return (
    <label className="inline viewed-count">
      <progress className="wide-only" value={viewed} max={files.length} />
      {viewed} of {files.length} viewed
    </label>
  );
}

function Files(props: {
  files: FileChange[];
  reading: Reading;
  layout: Layout;
  treeOpen: boolean;
  onPick: () => void;
}) {
  const { reading, layout } = props;
  const { inView } = reading;
  const unchanged = useUnchangedFiles(props.files);
  const files = useMemo(
    () => [...props.files.map(inView), ...unchanged.files],
    [props.files, inView, unchanged.files],
  );
  const [cursor, setCursor] = useState<Cursor>({ index: 0 });
  const [jump, setJump] = useState<Cursor>();

  function jumpTo(target: Cursor) {
    setCursor(target);
    setJump(target);
  }
  function pick(index: number) {
    jumpTo({ index });
    props.onPick();
  }
  function open(path: string) {
    unchanged.open(path);
    pick(props.files.length + unchanged.files.filter((file) => file.path < path).length);
  }

  return (
    <div className="code-panes">
      {props.treeOpen && (
        <FileTree
          files={files}
          current={cursor.index}
          reading={reading}
          onPick={pick}
          onOpen={open}
        />
      )}
      <Highlighter>
        <Virtualizer className="file-list">
          <FileList {...{ files, reading, layout, cursor, setCursor, jump, jumpTo }} />
        </Virtualizer>
      </Highlighter>
    </div>
  );
}
