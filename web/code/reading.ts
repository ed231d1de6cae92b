import { useEffect, useState } from "react";
import { useReview } from "../review/context.ts";
import { useStored } from "../ui/stored.ts";
import { changeKey, type FileChange, foldReason } from "./file-facts.ts";
import { useFileList } from "./shown-files.ts";
import { useMarkRead } from "./unread.tsx";

export type Reading = ReturnType<typeof useReading>;

/** Which files the reader has read, ticked as viewed, folded, or opened in full. */
export function useReading() {
  const [marks, setMarks] = useMarks();
  const markRead = useMarkRead();
  const [folds, setFolds] = useState(new Map<string, boolean>());
  const [whole, setWhole] = useState(new Map<string, boolean>());

  const isViewed = (file: FileChange) => marks[markOf(file)] === true;
  const setFolded = ({ path }: FileChange, folded: boolean) =>
    setFolds((earlier) => new Map(earlier).set(path, folded));

  return {
    markRead,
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
