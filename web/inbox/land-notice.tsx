import { LandButton, useLanding } from "../review/landing.tsx";
import { Notice } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import type { Item, Selection } from "./selection.ts";

/** Lands the ticked rows, or all if none is ticked. */
export function LandNotice(props: {
  listed: Item[];
  selection: Selection;
  branch?: string | null;
}) {
  const { listed, selection, branch } = props;
  const ticked = listed.filter(selection.has);
  const items = ticked.length > 0 ? ticked : listed;
  const { action, outcome } = useLanding("inbox");
  const revisions = items.map(({ revisionId }) => revisionId);
  return (
    <>
      {items.length > 0 && (
        <Notice tone="accent" action={<LandButton {...{ action, revisions, branch }} />}>
          {count(items.length, ticked.length > 0 ? "selected change" : "accepted change")} to land
          {items.length > 1 && ", in this order, a commit each"}.
        </Notice>
      )}
      {outcome}
    </>
  );
}
