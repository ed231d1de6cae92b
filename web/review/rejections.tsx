import type { Related as Entry } from "../../src/review/schema.ts";
import { useRead } from "../api/queries.ts";
import { Notice } from "../ui/feedback.tsx";
import { Actor, Badge, InlineCode, Time } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import { Section } from "../ui/page.tsx";
import { useReview } from "./context.ts";
import { revisionHref } from "./model.ts";

/** The latest time that this was turned down. Its own page tells of the time before. */
export function EarlierRejection() {
  const { status, earlierRejections } = useReview().proposal;
  const [latest, ...others] = earlierRejections;
  // It is a warning for whoever decides. After an acceptance, one that matters is an objection.
  if (/^(accepted|rejected|withdrawn)/.test(status)) return null;
  if (!latest) return <SimilarRejection />;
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

function SimilarRejection() {
  const alike = useReview().proposal.related.find(({ kind }) => kind === "rejection");
  if (!alike) return null;
  return (
    <Notice
      tone="warn"
      action={
        <Link className="button" title={alike.title} href={hrefOf(alike)}>
          Read why
        </Link>
      }
    >
      <span className="clamp">
        <strong>
          Something like this was {alike.revisionId ? "rejected" : "retired"} before
          {alike.reason ? ":" : "."}
        </strong>{" "}
        {alike.reason && <InlineCode text={alike.reason} />}
      </span>
    </Notice>
  );
}

/** The accepted facts and the rejections that bear on the change. */
export function Related() {
  const { related } = useReview().proposal;
  if (related.length === 0) return null;
  return (
    <Section title="Related">
      {related.map((entry) => (
        <Link key={entry.id} className="card" href={hrefOf(entry)}>
          <span className="clamp">
            {entry.kind === "fact" ? (
              <FactBadge id={entry.id} />
            ) : (
              <Badge tone="bad">{entry.revisionId ? "Rejected" : "Retired"}</Badge>
            )}{" "}
            <InlineCode text={entry.title} />
          </span>
          {entry.reason && (
            <span className="clamp muted">
              <InlineCode text={entry.reason} />
            </span>
          )}
        </Link>
      ))}
    </Section>
  );
}

function FactBadge({ id }: { id: string }) {
  const stale = useRead("state.show", { id, collection: "memory" }).data?.stale;
  return stale ? (
    <Badge tone="warn" title={stale.reason}>
      Stale fact
    </Badge>
  ) : (
    <Badge>Fact</Badge>
  );
}

function hrefOf({ id, revisionId }: Entry): string {
  return revisionId ? revisionHref(id, revisionId) : `/facts/${encodeURIComponent(id)}`;
}
