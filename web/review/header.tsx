import type { ReactNode } from "react";
import { Notice } from "../ui/feedback.tsx";
import { shortId } from "../ui/format.ts";
import { Actor, InlineCode, Time } from "../ui/labels.tsx";
import { Link, withQuery } from "../ui/link.tsx";
import { ChangeSize, StatusBadge } from "./badges.tsx";
import { useReview } from "./context.ts";
import { revisionHref, revisionName } from "./model.ts";
import { ProvenanceMarks } from "./provenance.tsx";

export function Header({ children }: { children: ReactNode }) {
  const { proposal, revision } = useReview();
  const { conversation } = revision;
  return (
    <header className="review-header">
      <div className="grow">
        <div className="inline">
          <h1 className="clamp" title={revision.title}>
            <InlineCode text={revision.title} />
          </h1>
          <StatusBadge status={proposal.status} />
        </div>
        <p className="meta">
          <Actor actor={revision.actor} />
          <ProvenanceMarks of={revision.provenance} />
          {revision.origin && <span className="truncate wide-only">{revision.origin}</span>}
          {conversation && (
            <span className="truncate wide-only" title={conversation.id ?? undefined}>
              {[
                // An agent mostly goes by its client's name.
                revision.actor !== `agent:${conversation.client}` && conversation.client,
                conversation.model,
                conversation.id && `conversation ${conversation.id.slice(-8)}`,
              ]
                .filter(Boolean)
                .join(", ")}
            </span>
          )}
          <Time at={revision.occurredAt} />
          {revision.size && <ChangeSize {...revision.size} />}
          <Link
            className="mono wide-only"
            title="Every event of this proposal"
            href={withQuery("/stream", { subject: proposal.id })}
          >
            {shortId(proposal.id)}
          </Link>
        </p>
      </div>
      {children}
    </header>
  );
}

/** Says so when the revision on screen is not the only head. Only the reader moves to another. */
export function NewerRevision() {
  const { proposal, revision } = useReview();
  const other = proposal.heads.findLast((id) => id !== revision.id);
  if (!other) return null;
  const name = revisionName(proposal, other);
  return (
    <Notice
      tone={revision.head ? "warn" : "accent"}
      action={
        <Link className="button" href={revisionHref(proposal.id, other)}>
          Read {name}
        </Link>
      }
    >
      {revision.head
        ? `This revision competes with ${name}. A decision settles it by naming what it replaces.`
        : `You are reading revision ${revision.number}, but ${name} has taken its place.`}
    </Notice>
  );
}
