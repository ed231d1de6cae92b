import { Send } from "lucide-react";
import { useAction } from "../api/action.ts";
import { Button } from "../ui/controls.tsx";
import { Outcome } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { useReview } from "./context.ts";
import { forgetSent, useUnsent } from "./unsent.ts";

/** Once a review is begun, sends all that is typed for it without a decision. */
export function SendPending() {
  const { proposal, revision, pending } = useReview();
  const comments = useUnsent(proposal.id).map(({ input }) => input);
  const action = useAction("submit", proposal.id, (_, sent) =>
    forgetSent(proposal.id, sent.comments),
  );
  if (comments.length === 0) return null;
  if (pending.length === 0) return <span>{count(comments.length, "unsent comment")}</span>;
  return (
    <>
      <Button
        icon={Send}
        title="Send them together, without a decision"
        disabled={action.disabled}
        onClick={() => action.run({ revision: revision.id, comments })}
      >
        Send {count(comments.length, "pending comment")}
      </Button>
      <Outcome action={action} />
    </>
  );
}
