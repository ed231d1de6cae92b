import { useAction } from "../api/action.ts";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import type { Item } from "./selection.ts";

export function OvertakenNotice({ items }: { items: Item[] }) {
  const revisions = items.filter(({ overtaken }) => overtaken).map(({ revisionId }) => revisionId);
  const drop = useAction("withdraw.each", "overtaken");
  if (revisions.length === 0) return null;
  return (
    <>
      <Notice
        tone="accent"
        action={
          <Button
            title="Withdraw them. Their authors can propose again."
            disabled={drop.disabled}
            onClick={() => drop.run({ revisions, message: "Its base moved on." })}
          >
            Drop overtaken
          </Button>
        }
      >
        {count(revisions.length, "proposal")} can no longer be accepted: the base has moved on.
      </Notice>
      <Outcome action={drop} />
    </>
  );
}
