import { LandButton, useLanding } from "../review/landing.tsx";
import { Notice } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import type { Item } from "./selection.ts";

export function LandNotice({ items, branch }: { items: Item[]; branch?: string | null }) {
  const { action, outcome } = useLanding("inbox");
  const revisions = items.map(({ revisionId }) => revisionId);
  return (
    <>
      {items.length > 0 && (
        <Notice tone="accent" action={<LandButton {...{ action, revisions, branch }} />}>
          {count(items.length, "accepted change")} to land, in this order, a commit each.
        </Notice>
      )}
      {outcome}
    </>
  );
}
