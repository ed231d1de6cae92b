import { useMemo } from "react";
import { inReadingOrder } from "../../src/kinds/code/brief/order.ts";
import { Refusal } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useReview } from "../review/context.ts";
import { type FileChange, fileListInput } from "./file-facts.ts";

export function useFileList(revision: string | undefined, since?: string) {
  const input = revision ? fileListInput(revision, since) : undefined;
  return useRead("code.files", input, { immutable: true });
}

/** The files to read, in order: all of them, or those that changed in this round. */
export function useShownFiles() {
  const { revision, round } = useReview();
  const all = useFileList(revision.id);
  const changed = useFileList(revision.id, round.since?.id);
  // An earlier revision that is partly erased must not keep this one from being read.
  const notCompared = round.since && changed.error instanceof Refusal ? changed.error : undefined;
  const shown = notCompared ? all : changed;

  const data = useMemo((): FileChange[] | undefined => {
    if (!all.data || !shown.data) return undefined;
    const files = inReadingOrder(shown.data.files);
    if (shown.data.since === null) return files;
    const byPath = new Map(all.data.files.map((file) => [file.path, file]));
    return files.map((file) => ({ ...file, whole: byPath.get(file.path) ?? null }));
  }, [all.data, shown.data]);

  const refetch = () => Promise.all([all.refetch(), changed.refetch()]);
  return {
    data,
    error: all.error ?? shown.error,
    refetch,
    notCompared,
    drafts: shown.data?.drafts ?? [],
  };
}
