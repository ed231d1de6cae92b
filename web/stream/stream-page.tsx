import "./stream.css";
import { Activity } from "lucide-react";
import type { Output } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { Button } from "../ui/controls.tsx";
import { Empty, NoMatch } from "../ui/feedback.tsx";
import { FilterField, FilterForm } from "../ui/filter-form.tsx";
import { Actor, InlineCode, Time } from "../ui/labels.tsx";
import { Link, useGo, useUrlQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { Paged, Rows } from "../ui/rows.tsx";

const filters = [
  { name: "type", label: "Type", placeholder: "comment, decision…" },
  { name: "actor", label: "Actor", placeholder: "A name, or agent" },
  { name: "subject", label: "Subject", placeholder: "An id" },
  { name: "since", label: "From", type: "date" },
  { name: "until", label: "Before", type: "date" },
];

export function StreamPage() {
  const chosen = useUrlQuery();
  const { type, actor, subject, since, until } = chosen;
  const go = useGo();
  // Each file that a person reads is an event, and they would bury the rest.
  const except = type ? undefined : "files.read";
  const query = usePages(
    "log",
    { type, except, actor, subject, since: localMidnight(since), until: localMidnight(until) },
    "before",
  );
  const filtered = filters.some(({ name }) => chosen[name]);

  return (
    <Page
      title="Stream"
      tools={
        filtered && (
          <Button look="quiet" onClick={() => go("/stream")}>
            Clear filters
          </Button>
        )
      }
    >
      <FilterForm label="Filters" submitLabel="Filter">
        {filters.map((field) => (
          <FilterField key={field.name} {...field} />
        ))}
      </FilterForm>
      <Paged
        query={query}
        itemsOf={({ events }) => events}
        empty={
          filtered ? (
            <NoMatch />
          ) : (
            <Empty icon={Activity} title="No events yet" command="propose">
              Every proposal, comment, check and decision is listed here, newest first.
            </Empty>
          )
        }
      >
        {(events) => (
          <Rows label="Events">
            {events.map((event) => (
              <EventRow key={event.id} event={event} />
            ))}
          </Rows>
        )}
      </Paged>
    </Page>
  );
}

/** A day is the reader's own. Anything that is no day goes as it is, for the server to judge. */
function localMidnight(day: string | undefined): string | undefined {
  return day && (new Date(`${day}T00:00`).toJSON() ?? day);
}

export function EventRow({ event }: { event: Output<"log">["events"][number] }) {
  return (
    <li>
      <Link className="row event-row" href={`/events/${event.id}`}>
        <span className="mono muted truncate">{event.type}</span>
        <span className="truncate headline">
          <InlineCode text={event.headline} />
        </span>
        <span className="meta">
          <Actor actor={event.actor} />
        </span>
        <Time at={event.occurredAt} />
      </Link>
    </li>
  );
}
