import { useRef } from "react";
import { write } from "../api/client.ts";
import { refresh, useRead } from "../api/queries.ts";
import { useReview } from "../review/context.ts";
import { Failure, Notice } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import type { FileChange } from "./file-facts.ts";

/** Files that are read within this time of each other are recorded together. */
const BATCH_MS = 500;

function useUnread() {
  return useRead("code.unread", { revision: useReview().revision.id });
}

/** Records in the ledger that a file was read. */
export function useMarkRead(): (file: FileChange) => void {
  const { revision } = useReview();
  const unread = useUnread().data?.paths;
  const batch = useRef(new Set<string>());

  function send() {
    const body = JSON.stringify({ revision: revision.id, paths: [...batch.current] });
    batch.current.clear();
    // If this fails the files stay unread, which the form to accept says.
    write("code.read", body, crypto.randomUUID()).then(refresh, () => {});
  }
  return ({ path, whole }) => {
    if (whole === null || unread?.includes(path) === false) return;
    if (batch.current.size === 0) setTimeout(send, BATCH_MS);
    batch.current.add(path);
  };
}

export function UnreadFiles() {
  const { data, error, refetch } = useUnread();
  if (error) return <Failure error={error} retry={refetch} />;
  if (!data?.paths.length) return null;
  return (
    <Notice tone="warn">
      <strong>You have not read {count(data.paths.length, "file")}.</strong>
      <ul className="unread-files mono" aria-label="Unread files" tabIndex={0}>
        {data.paths.map((path) => (
          <li key={path}>{path}</li>
        ))}
      </ul>
    </Notice>
  );
}
