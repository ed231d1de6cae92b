import { Send } from "lucide-react";
import { useAction } from "../api/action.ts";
import { Button } from "../ui/controls.tsx";
import { Outcome } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { useReview } from "./context.ts";
import { revisionName } from "./model.ts";
import { asInput, forgetSent, type Pending } from "./pending.ts";

/** A review is of one revision, so each revision that has pending comments gets a button. */
export function SendPending() {
  const reviews = Map.groupBy(useReview().pending, ({ place }) => place.revisionId);
  return [...reviews].map(([id, comments]) => (
    <SendReview key={id} revisionId={id} comments={comments} />
  ));
}

function SendReview({ revisionId, comments }: { revisionId: string; comments: Pending[] }) {
  const { proposal, revision } = useReview();
  const action = useAction("submit", revisionId, (_, sent) => forgetSent(proposal.id, sent));
  return (
    <>
      <Button
        icon={Send}
        title="Send them together, without a decision"
        disabled={action.busy}
        onClick={() => action.run({ revision: revisionId, comments: comments.map(asInput) })}
      >
        Send {count(comments.length, "pending comment")}
        {revisionId !== revision.id && ` on ${revisionName(proposal, revisionId)}`}
      </Button>
      <Outcome action={action} />
    </>
  );
}
