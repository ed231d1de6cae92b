import { useQuery } from "@tanstack/react-query";
import { SquareArrowOutUpRight } from "lucide-react";
import { queryClient, useRead } from "../api/queries.ts";
import { isShared } from "../api/server.ts";
import { useReview } from "../review/context.ts";
import { useShortcuts } from "../ui/keys.ts";
import { useStored } from "../ui/stored.ts";
import { diffQuery } from "./file-diff.ts";
import type { FileChange } from "./file-facts.ts";
import type { Selection } from "./lines.ts";

const byPath = (scheme: string) => (path: string, line: number) =>
  `${scheme}://file/${path.replace(/^\//, "")}:${line}`;

const EDITORS = {
  "VS Code": byPath("vscode"),
  VSCodium: byPath("vscodium"),
  Cursor: byPath("cursor"),
  Windsurf: byPath("windsurf"),
  Zed: byPath("zed"),
  "IntelliJ IDEA": (path: string, line: number) => `idea://open?file=${path}&line=${line}`,
};

const useEditor = () => useStored<keyof typeof EDITORS>("editor", "VS Code");

export function EditorChoice() {
  const [editor, setEditor] = useEditor();
  if (isShared) return null;
  return (
    <label className="inline meta">
      Editor
      <select value={editor} onChange={({ target }) => setEditor(target.value as typeof editor)}>
        {Object.keys(EDITORS).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}

/** Opens the selected line, or the first that changed, in the worktree that the change came from. */
export function EditorLink(props: { file: FileChange; selection?: Selection; isCurrent: boolean }) {
  const { file, selection } = props;
  const [editor] = useEditor();
  // Finding the worktree starts git, which must not hold up the first lines.
  const isLoaded = useQuery({ ...diffQuery(file), enabled: false }).isSuccess;
  const input = { revision: useReview().revision.id };
  const folder = useRead("code.checkout", isLoaded && !isShared ? input : undefined, {
    immutable: true,
  }).data?.folder;
  if (!folder || file.status === "deleted" || file.path.split(/[/\\]/).includes("..")) return null;

  const parts = `${folder}/${file.path}`.split(/[/\\]/);
  const path = parts
    .map(encodeURIComponent)
    .join("/")
    .replace(/^(\w)%3A/, "$1:");
  const href = EDITORS[editor](path, lineToOpen(file, selection));
  const label = `Open in ${editor}`;
  return (
    <a className="button" data-look="quiet" data-icon href={href} aria-label={label} title={label}>
      <SquareArrowOutUpRight />
      {props.isCurrent && <OpenKey href={href} />}
    </a>
  );
}

function OpenKey({ href }: { href: string }) {
  useShortcuts("Lines", [
    { keys: "E", label: "Open in the editor", run: () => location.assign(href) },
  ]);
  return null;
}

/** A removed line has none in the file, so the line that follows its change stands for it. */
function lineToOpen(file: FileChange, selection?: Selection): number {
  if (file.view === "cells") return 1;
  if (selection?.side === "after") return selection.head;
  const changes = queryClient
    .getQueryData(diffQuery(file).queryKey)
    ?.hunks.flatMap(({ hunkContent }) => hunkContent)
    .filter(({ type }) => type === "change");
  const passed = changes?.findLast((part) => part.deletionLineIndex < (selection?.head ?? 0));
  return ((passed ?? changes?.[0])?.additionLineIndex ?? 0) + 1;
}
