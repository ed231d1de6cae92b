import { withoutBom } from "../../src/base/text.ts";
import { queryClient } from "../api/queries.ts";
import { useReview } from "../review/context.ts";
import { type Place, placeKey, type Side } from "../review/model.ts";
import { addToDraft, focusDraft } from "../ui/composer.tsx";
import { placeOf } from "./cursor.ts";
import { diffQuery } from "./file-diff.ts";
import type { FileChange } from "./file-facts.ts";
import type { Selection } from "./lines.ts";

/** Whether that side's lines are the revision's own. Those of an earlier round or a cell are not. */
export function isOwnSide({ whole, before, view }: FileChange, side: Side | null): boolean {
  if (side && view === "cells") return false;
  if (whole === undefined) return true;
  return whole !== null && (side !== "before" || whole.before?.hash === before?.hash);
}

/** The text of some lines, once their file is loaded. */
export function quoteOf(file: FileChange, { side, lines }: Place): string | undefined {
  const diff = queryClient.getQueryData(diffQuery(file).queryKey);
  if (!diff || !lines) return undefined;
  return diff.texts[side ?? "after"]
    .split("\n")
    .slice(lines.start - 1, lines.end)
    .map((line) => withoutBom(line).replace(/\r$/, ""))
    .join("\n");
}

/** Opens a form. What the revision does not have is quoted, in a comment on what it does have. */
export function useCommenting(): (file: FileChange, selection?: Selection) => void {
  const { proposal, revision, openForm, discuss } = useReview();
  return (file, selection) => {
    const place = placeOf(revision.id, file, selection);
    if (isOwnSide(file, place.side)) return openForm(place);

    const quote = quoteOf(file, place)?.replace(/^/gm, "    ");
    const onFile = placeOf(revision.id, file);
    const isInChange = file.whole !== null;
    const draft = isInChange ? placeKey(onFile) : `comment:${proposal.id}`;
    addToDraft(draft, `About ${file.path}:\n\n${quote ? `${quote}\n\n` : ""}`);
    if (isInChange) return openForm(onFile);
    discuss();
    focusDraft(draft);
  };
}
