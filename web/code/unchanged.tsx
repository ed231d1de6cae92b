import { File } from "lucide-react";
import { useMemo, useState } from "react";
import { useRead } from "../api/queries.ts";
import { isShared } from "../api/server.ts";
import { useReview } from "../review/context.ts";
import type { FileChange } from "./file-facts.ts";
import { useFileList } from "./shown-files.ts";

const OFFERED = 8;

/** The files outside the change that the reader has opened, or that have a thread or a form. */
export function useUnchangedFiles(shown: FileChange[]) {
  const { revision, threads, forms } = useReview();
  const changed = useFileList(revision.id).data?.files;
  const [opened, setOpened] = useState<string[]>([]);

  const noted = [...threads, ...forms].flatMap(({ revisionId, path }) =>
    revisionId === revision.id && path ? path : [],
  );
  const key = JSON.stringify([...new Set([...opened, ...noted])].sort());
  const files = useMemo(() => {
    const known = new Set([...shown, ...(changed ?? [])].map(({ path }) => path));
    const paths: string[] = JSON.parse(key);
    return paths.filter((path) => !known.has(path)).map((path) => unchanged(path, revision.id));
  }, [key, shown, changed, revision.id]);
  return { files, open: (path: string) => setOpened([...opened, path]) };
}

function unchanged(path: string, unchangedIn: string): FileChange {
  const none = { additions: 0, deletions: 0, before: null, after: null, oldPath: null };
  return { ...none, path, status: "modified", binary: false, generated: false, unchangedIn };
}

/** Offers the files outside the change whose paths have `filter` in them. */
export function UnchangedMatches(props: {
  filter: string;
  isListed: (path: string) => boolean;
  onOpen: (path: string) => void;
}) {
  const { filter, isListed, onOpen } = props;
  const input = { revision: useReview().revision.id };
  const { data } = useRead("code.unchanged", filter && !isShared ? input : undefined, {
    immutable: true,
  });
  const matches = data?.paths.filter(
    (path) => path.toLowerCase().includes(filter.toLowerCase()) && !isListed(path),
  );
  if (!filter || !matches?.length) return null;
  return (
    <div className="unchanged-matches" role="group" aria-label="Not changed">
      <p className="meta">
        Not changed{matches.length > OFFERED && `: ${OFFERED} of ${matches.length}`}
      </p>
      {matches.slice(0, OFFERED).map((path) => (
        <button
          key={path}
          type="button"
          className="inline"
          title={path}
          onClick={() => onOpen(path)}
        >
          <File />
          <span className="truncate">{path}</span>
        </button>
      ))}
    </div>
  );
}
