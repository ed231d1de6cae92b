import { Pin } from "lucide-react";
import { useAction } from "../api/action.ts";
import { IconButton } from "../ui/controls.tsx";
import { Outcome } from "../ui/feedback.tsx";
import { Link } from "../ui/link.tsx";
import { useStored } from "../ui/stored.ts";
import { useReview } from "./context.ts";
import type { Comment } from "./model.ts";

/** A button that proposes a comment as a rule for its file, and what became of that. */
export function useStandingRule({ id, body }: Comment, path: string | null) {
  const { kind } = useReview().proposal;
  const [proposalId, setProposalId] = useStored<string | undefined>(`rule:${id}`, undefined);
  const action = useAction("remember", id, (made) => setProposalId(made.proposalId));
  const paths = kind === "code" && path ? [path] : [];

  const button = !proposalId && !action.refusal && (
    <IconButton
      icon={Pin}
      label="Propose as a standing rule"
      disabled={action.disabled}
      onClick={() => action.run({ text: body, paths, evidence: [id], type: "preference" })}
    />
  );
  const outcome = proposalId ? (
    <Link className="meta standing-rule" href={`/proposals/${proposalId}`}>
      <Pin /> Proposed as a standing rule
    </Link>
  ) : (
    button && <Outcome action={action} />
  );
  return { button, outcome };
}
