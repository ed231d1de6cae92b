import { useCallback, useEffect, useState } from "react";
import { isNotebook } from "../../src/kinds/code/brief/notebook.ts";
import { queryClient } from "../api/queries.ts";
import { useReview } from "../review/context.ts";
import { useStored } from "../ui/stored.ts";
import { diffQuery } from "./file-diff.ts";
import { changeKey, type FileChange, foldReason, formOf } from "./file-facts.ts";
import { useFileList } from "./shown-files.ts";
import { useMarkRead } from "./unread.tsx";

export type Reading = ReturnType<typeof useReading>;

/** Which files the reader has read, ticked as viewed, folded, or opened in full. */
export function useReading() {
  const [marks, setMarks] = useMarks();
  const record = useMarkRead();
  const [hidesWhitespace, setHidesWhitespace] = useState(false);
  const [inFull, setInFull] = useState<ReadonlySet<string>>(new Set());
  const [folds, setFolds] = useState(new Map<string, boolean>());
  const [whole, setWhole] = useState(new Map<string, boolean>());

  /** The file as it is to be shown. */
  const inView = useCallback(
    (file: FileChange): FileChange => {
      if (inFull.has(file.path) || file.hunks || formOf(file) !== "text") return file;
      if (isNotebook(file.path)) return { ...file, view: "cells" };
      return hidesWhitespace && file.before && file.after ? { ...file, view: "words" } : file;
    },
    [inFull, hidesWhitespace],
  );
  // The next round leaves out what was read, so a view that hides any of it does not count.
  function markRead(file: FileChange) {
    const diff = queryClient.getQueryData(diffQuery(file).queryKey);
    if (!file.unchangedIn && (!file.view || (diff && !diff.omits))) record(file);
  }
  const isViewed = (file: FileChange) => marks[markOf(file)] === true;
  const setFolded = ({ path }: FileChange, folded: boolean) =>
    setFolds((earlier) => new Map(earlier).set(path, folded));

  return {
    markRead,
    inView,
    hidesWhitespace,
    toggleWhitespace: () => {
      setHidesWhitespace(!hidesWhitespace);
      setInFull(new Set());
    },
    isInFull: ({ path }: FileChange) => inFull.has(path),
    toggleInFull: ({ path }: FileChange) => setInFull(inFull.symmetricDifference(new Set([path]))),
    isViewed,
    setFolded,
    isFolded: (file: FileChange) => folds.get(file.path) ?? (isViewed(file) || !!foldReason(file)),
    isWhole: ({ path }: FileChange) => whole.get(path) === true,
    toggleWhole: ({ path }: FileChange) => setWhole(new Map(whole).set(path, !whole.get(path))),
    toggleViewed(file: FileChange) {
      if (!isViewed(file)) markRead(file);
      setMarks({ ...marks, [markOf(file)]: !isViewed(file) });
      setFolded(file, !isViewed(file));
    },
  };
}

/** A mark names the change that was read, so it lapses when the file changes again. */
function markOf(file: FileChange): string {
  return `${changeKey(file.whole ?? file)}:${file.path}`;
}

const NO_MARKS: Record<string, boolean> = {};

function useMarks() {
  const { proposal, revision, round } = useReview();
  const [marks, setMarks] = useStored(`viewed:${proposal.id}`, NO_MARKS);

  // A rebase alters both sides of a file that its author left alone. Such a file stays viewed.
  const earlier = marks === NO_MARKS ? undefined : round.earlier?.id;
  const was = useFileList(earlier).data?.files;
  const now = useFileList(revision.id).data?.files;
  const changed = useFileList(earlier && revision.id, earlier).data?.files;
  useEffect(() => {
    if (!was || !now || !changed) return;
    const kept = new Set(was.filter((file) => marks[markOf(file)]).map(({ path }) => path));
    for (const { path } of changed) kept.delete(path);
    const carried = now.filter((file) => kept.has(file.path) && !(markOf(file) in marks));
    if (carried.length === 0) return;
    setMarks({ ...marks, ...Object.fromEntries(carried.map((file) => [markOf(file), true])) });
  }, [was, now, changed, marks, setMarks]);

  return [marks, setMarks] as const;
}
