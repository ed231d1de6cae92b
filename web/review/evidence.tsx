import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { Capped } from "../ui/capped.tsx";
import { shortId } from "../ui/format.ts";
import { Actor, Badge, InlineCode } from "../ui/labels.tsx";
import { Row } from "../ui/rows.tsx";

type Cited = Output<"state.show">["evidence"][number];

const LISTED = 5;

/** Evidence that the server has described already, or the ids of events, which are read as they show. */
export function EvidenceList({ evidence }: { evidence: (Cited | string)[] }) {
  return (
    <Capped items={evidence} most={LISTED}>
      {(shown) => (
        <ul className="rows">
          {shown.map((each) =>
            typeof each === "string" ? (
              <ById key={each} id={each} />
            ) : (
              <Evidence key={each.ref} cited={each} />
            ),
          )}
        </ul>
      )}
    </Capped>
  );
}

function ById({ id }: { id: string }) {
  const { data, isPending } = useRead("event", { id });
  return !isPending && <Evidence cited={{ ref: id, event: data ?? null }} />;
}

function Evidence({ cited: { ref, event } }: { cited: Cited }) {
  if (!event) {
    return (
      <li className="row">
        <span className="mono grow">{shortId(ref)}</span>
        <Badge tone="warn">Not held here</Badge>
      </li>
    );
  }
  return (
    <li>
      <Row
        href={`/events/${event.id}`}
        title={<InlineCode text={event.headline || event.type} />}
        at={event.occurredAt}
      >
        <Actor actor={event.actor} />
        <span className="mono truncate">{ref === event.id ? event.type : ref}</span>
      </Row>
    </li>
  );
}
