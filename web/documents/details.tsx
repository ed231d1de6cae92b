import "../review/discussion.css";
import { StatusBadge } from "../review/badges.tsx";
import { EvidenceList } from "../review/evidence.tsx";
import { revisionHref } from "../review/model.ts";
import { Capped } from "../ui/capped.tsx";
import { Actor, Badge, Time } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import { Section } from "../ui/page.tsx";
import { Row } from "../ui/rows.tsx";
import { compareHref, type Document, versionName } from "./model.ts";
import { RunForm } from "./run-form.tsx";
import { RunList } from "./runs.tsx";

const LISTED = 20;

/** All that surrounds a document: where it came from, what is proposed, and what it has been. */
export function Details({ document, isDirty }: { document: Document; isDirty: boolean }) {
  const { documentId, sources, proposals, versions } = document;

  return (
    <aside className="discussion details" aria-label="Details">
      {sources.length > 0 && (
        <Section title="Started from">
          <EvidenceList evidence={sources.map(({ id }) => id)} />
        </Section>
      )}
      <Section title="Ask for an edit">
        <RunForm document={document} isDirty={isDirty} />
        <RunList about={documentId} />
      </Section>
      {proposals.length > 0 && (
        <Section title="Proposals">
          <Capped items={proposals.toReversed()} most={LISTED}>
            {(shown) => (
              <ul className="rows">
                {shown.map(({ id, revisionId, title, status, stale, actor }) => (
                  <li key={id}>
                    <Row
                      href={revisionHref(id, revisionId)}
                      title={title}
                      marks={
                        stale && status === "open" ? (
                          <Badge>Overtaken</Badge>
                        ) : (
                          <StatusBadge status={status} />
                        )
                      }
                    >
                      <Actor actor={actor} />
                    </Row>
                  </li>
                ))}
              </ul>
            )}
          </Capped>
        </Section>
      )}
      <Section title="History">
        <Capped items={versions.toReversed()} most={LISTED}>
          {(shown) => (
            <ol className="timeline history" aria-label="Versions">
              {shown.map(({ id, number, origin, parents, head, actor, occurredAt }) => (
                <li key={id} aria-current={head}>
                  <Link href={compareHref(documentId, id)}>
                    <span className="inline">
                      Version {number}
                      <span className="muted grow truncate">
                        {origin}
                        {parents.join() !== (versions[number - 2]?.id ?? "") &&
                          ` from ${parents.map((parent) => versionName(document, parent)).join(" and ")}`}
                      </span>
                      {head && <Badge tone="accent">Head</Badge>}
                    </span>
                    <span className="meta">
                      <Actor actor={actor} /> <Time at={occurredAt} />
                    </span>
                  </Link>
                </li>
              ))}
            </ol>
          )}
        </Capped>
      </Section>
    </aside>
  );
}
