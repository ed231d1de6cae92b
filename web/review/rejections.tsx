import { Notice } from "../ui/feedback.tsx";
import { Actor, InlineCode, Time } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import { useReview } from "./context.ts";
import { revisionHref } from "./model.ts";

/** The latest time that this was turned down. Its own page tells of the time before. */
export function EarlierRejection() {
  const [latest, ...others] = useReview().proposal.earlierRejections;
  if (!latest) return null;
  const { match, actor, occurredAt, reason, title, proposalId, revisionId } = latest;
  return (
    <Notice
      tone="warn"
      action={
        <Link className="button" title={title} href={revisionHref(proposalId, revisionId)}>
          Read why
        </Link>
      }
    >
      <span className="clamp">
        <strong>
          {match === "same" ? "This change" : "Part of this change"} was rejected before
          {others.length > 0 && `, ${others.length + 1} times`}
          {reason ? ":" : "."}
        </strong>{" "}
        {reason && <InlineCode text={reason} />}
      </span>
      <span className="meta">
        <Actor actor={actor} /> <Time at={occurredAt} />
      </span>
    </Notice>
  );
}
