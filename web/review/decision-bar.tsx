import "./decision.css";
import { ArrowRight, Check, TriangleAlert } from "lucide-react";
import { useRead } from "../api/queries.ts";
import { session } from "../api/session.ts";
import { Button } from "../ui/controls.tsx";
import { Reasons } from "../ui/feedback.tsx";
import { count, shortId } from "../ui/format.ts";
import { useShortcuts } from "../ui/keys.ts";
import { Link } from "../ui/link.tsx";
import { useAmendment } from "./amendment.ts";
import { StatusBadge } from "./badges.tsx";
import { useReview } from "./context.ts";
import { DecisionForm } from "./decision-form.tsx";
import { type Decision, revisionHref } from "./model.ts";
import { SendPending } from "./send-pending.tsx";
import { useDeciding, usePreview } from "./use-decision.ts";

export function DecisionBar() {
  const { proposal, revision, discuss } = useReview();
  const { draft, value, setValue, begin: open } = useDeciding();
  const [offered] = useAmendment(revision.id);
  const preview = usePreview([revision.id]);
  const blocking = proposal.questions.filter((each) => each.blocking && each.status !== "answered");
  const refusalOf = (chosen: Decision["value"]) => preview(revision.id, chosen)?.refusal;
  const isRefused = (chosen: Decision["value"]) => !!(session.refused.decide ?? refusalOf(chosen));
  // An open question has a line of its own, which leads to it.
  const reasons = (["rejected", "needs_changes", "accepted"] as const)
    .map(refusalOf)
    .map((each) => session.refused.decide ?? (each?.code === "OPEN_QUESTION" ? "" : each?.message));

  // Only a conversation that hooks have named is told at its next prompt.
  const isSentBack = proposal.status.startsWith("needs_") && !!revision.conversation?.id;

  const begin = (chosen: Decision["value"]) => () => {
    if (!isRefused(chosen)) open(chosen);
  };
  useShortcuts("Review", [
    { keys: "a", label: "Accept…", run: begin("accepted") },
    { keys: "r", label: "Request changes…", run: begin("needs_changes") },
    { keys: "R", label: "Reject…", run: begin("rejected") },
  ]);

  return (
    <section className="decision-bar" aria-label="Decision">
      <div className="meta" role="status">
        <span>
          <strong>Revision {revision.number}</strong>{" "}
          <span className="mono wide-only">{shortId(revision.id)}</span>
        </span>
        {revision.status !== "open" && <StatusBadge status={revision.status} />}
        {revision.status === "ambiguous" && (
          <span>Decisions disagree. A new one must replace them.</span>
        )}
        {isSentBack && !value && (
          <span className="wide-only">An idle agent hears of it with your next prompt.</span>
        )}
        {blocking.length > 0 && (
          <button type="button" className="choice" onClick={discuss}>
            <TriangleAlert data-tone="warn" />
            Acceptance waits for {count(blocking.length, "answer")}
          </button>
        )}
        {proposal.unverified.length > 0 && (
          <button type="button" className="choice" onClick={discuss}>
            <TriangleAlert data-tone="warn" />
            {count(proposal.unverified.length, "unverified decision")}
          </button>
        )}
        {!value && <SendPending />}
        {revision.status !== "open" && <NextWaiting />}
      </div>
      {value ? (
        <DecisionForm draft={draft} value={value} onChange={setValue} />
      ) : (
        <>
          <Reasons reasons={reasons} />
          <div className="decision-buttons">
            <Button disabled={isRefused("rejected")} onClick={begin("rejected")}>
              Reject
            </Button>
            <Button disabled={isRefused("needs_changes")} onClick={begin("needs_changes")}>
              Request changes
            </Button>
            <Button
              look={revision.status === "open" ? "primary" : "plain"}
              icon={Check}
              disabled={isRefused("accepted")}
              onClick={begin("accepted")}
            >
              Accept {offered?.words}
            </Button>
          </div>
        </>
      )}
    </section>
  );
}

function NextWaiting() {
  const { proposal } = useReview();
  const next = useRead("inbox", { limit: 2 }).data?.items.find(({ id }) => id !== proposal.id);
  if (!next) return null;
  return (
    <Link
      className="button"
      data-look="quiet"
      title={next.title}
      href={revisionHref(next.id, next.revisionId)}
    >
      Next in the inbox <ArrowRight />
    </Link>
  );
}
