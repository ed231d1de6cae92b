import { Fragment } from "react";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { installed, subjectHref } from "../app/feature.ts";
import { ActsFor, HowToEnrol, PasskeyMark, signatures } from "../review/provenance.tsx";
import { Capped } from "../ui/capped.tsx";
import { Loaded, Notice } from "../ui/feedback.tsx";
import { formatBytes, formatTime, labelOf, shortId } from "../ui/format.ts";
import { Actor, Badge } from "../ui/labels.tsx";
import { ButtonLink, Link, usePathId, withQuery } from "../ui/link.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Rows } from "../ui/rows.tsx";
import { ContentState } from "../ui/unavailable.tsx";
import { ContentText } from "./content-text.tsx";
import { EraseButton } from "./erase.tsx";
import { EventRow } from "./stream-page.tsx";

type Event = Output<"event">;

const LISTED_LINKS = 50;

export function EventPage() {
  const query = useRead("event", { id: usePathId() });
  const event = query.data;
  return (
    <Page
      title={event?.headline || event?.type || "Event"}
      tools={event && <Actions event={event} />}
    >
      <Loaded query={query}>{(loaded) => <Detail event={loaded} />}</Loaded>
    </Page>
  );
}

function Actions({ event }: { event: Event }) {
  const extraActions = installed.flatMap((feature) => feature.EventActions ?? []);
  const href = subjectHref(event.subjectKind, event.subject);
  return (
    <>
      {extraActions.map((Extra, index) => (
        <Extra key={index} event={event} />
      ))}
      {event.content.some(({ state }) => state === "present") && (
        <EraseButton wanted={{ id: event.id }} name="this event's content" label="Erase…" />
      )}
      {href && <ButtonLink href={href}>Open the {event.subjectKind}</ButtonLink>}
    </>
  );
}

function Detail({ event }: { event: Event }) {
  const { type, actor, subject, content, links, provenance } = event;
  const [signature, tone, meaning] = signatures[provenance.signature];
  const { name, kind } = provenance.attribution;
  return (
    <>
      {!event.counts && (
        <div className="unverified">
          <Notice tone="warn">
            <div className="stack">
              <strong>Unverified</strong>
              <HowToEnrol actor={actor} of={provenance} />
            </div>
          </Notice>
        </div>
      )}
      <dl className="facts">
        <dt>Type</dt>
        <dd className="mono">
          <Link href={withQuery("/stream", { type })}>{type}</Link>
        </dd>
        <dt>Actor</dt>
        <dd className="wrapped">
          <Link href={withQuery("/stream", { actor })}>
            <Actor actor={actor} />
          </Link>
          {name}
          {kind && <Badge>{labelOf(kind)}</Badge>}
          <ActsFor {...provenance.attribution} />
        </dd>
        <dt>Subject</dt>
        <dd className="mono">
          <Link href={withQuery("/stream", { subject })}>{shortId(subject)}</Link>
        </dd>
        <dt>Occurred</dt>
        <dd>{formatTime(event.occurredAt)}</dd>
        <dt>Recorded</dt>
        <dd>
          {formatTime(event.recordedAt)}, at position {event.position}, by {event.writer.name}{" "}
          {event.writer.version}
        </dd>
        <dt>Source</dt>
        <dd>{event.source}</dd>
        {event.arrival && (
          <>
            <dt>Arrived</dt>
            <dd>{event.arrival}</dd>
          </>
        )}
        <dt>Signature</dt>
        <dd className="wrapped">
          <Badge tone={tone}>{signature}</Badge>
          <PasskeyMark passkey={provenance.passkey} />
          <span className="muted">{meaning}</span>
        </dd>
        {provenance.signers.map((key) => (
          <Fragment key={key}>
            <dt>Key</dt>
            <dd className="mono">{key}</dd>
          </Fragment>
        ))}
        <dt>Id</dt>
        <dd className="mono">{event.id}</dd>
      </dl>
      {content.length > 0 && (
        <Section title="Content">
          {content.map(({ field, ref, state, onDisk, size, text, truncated }) => (
            <div key={field + ref} className="stack content-field">
              <div className="meta">
                <code>{field}</code>
                {size === null ? <ContentState {...{ state, onDisk }} /> : formatBytes(size)}
                {size !== null && content.length > 1 && field !== "madeFrom" && (
                  <EraseButton wanted={{ id: event.id, field }} name={field} />
                )}
              </div>
              {text && <ContentText of={ref} start={text} truncated={truncated} />}
            </div>
          ))}
        </Section>
      )}
      {links.length > 0 && (
        <Section title="Linked events">
          <Capped items={links} most={LISTED_LINKS}>
            {(shown) => (
              <Rows label="Linked events">
                {shown.map((link) => (
                  <EventRow key={link.field + link.id} event={link} />
                ))}
              </Rows>
            )}
          </Capped>
        </Section>
      )}
      <Section title="Payload">
        <pre>{JSON.stringify(event.payload, null, 2)}</pre>
      </Section>
    </>
  );
}
