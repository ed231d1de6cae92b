import "../review/thread.css";
import "./state.css";
import { Navigate } from "@tanstack/react-router";
import { Refusal } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { subjectHref } from "../app/feature.ts";
import { Loaded, Notice } from "../ui/feedback.tsx";
import { shortId, withLocalTimes } from "../ui/format.ts";
import { ButtonLink, usePathId, useUrlQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { itemHref, subjectOf } from "./addresses.ts";
import { CompetingHeads } from "./heads.tsx";
import { Item, titleOf } from "./item.tsx";
import { Timeline } from "./timeline.tsx";

/** A record, fact, action, persona or policy: now, or at the point that the address names. */
export function ItemPage() {
  return <Subject subject={usePathId()} />;
}

export function FactPage() {
  return <Subject subject={subjectOf({ collection: "memory", id: usePathId() })} />;
}

function Subject({ subject }: { subject: string }) {
  const { at } = useUrlQuery();
  const query = useRead(
    "state.show",
    { id: subject, at },
    { polled: subject.startsWith("memory:") },
  );
  const heads = useRead("state.heads", { id: subject }).data?.heads;
  const isRemoved = !at && heads?.every(({ removed }) => removed);
  // What is removed or erased meanwhile must not stay on screen.
  const item = query.error instanceof Refusal ? undefined : query.data;

  return (
    <Page title={item ? titleOf(item) : subject.replace(/^memory:/, "")}>
      <div className="stack">
        {at && (
          <Notice
            tone="accent"
            action={<ButtonLink href={itemHref(subject)}>Back to now</ButtonLink>}
          >
            You are reading it as it stood at {withLocalTimes(shortId(at))}.
          </Notice>
        )}
        {!at && heads && heads.length > 1 && <CompetingHeads subject={subject} heads={heads} />}
      </div>
      <div className="state-columns">
        <div>
          {isRemoved ? (
            <Notice tone="warn">It is no longer in use. Its timeline has what it said.</Notice>
          ) : (
            <Loaded query={{ ...query, data: item }}>
              {(loaded) => <Item item={loaded} isNow={!at} />}
            </Loaded>
          )}
        </div>
        {heads && (
          <Timeline subject={subject} shown={item?.versionId} heads={heads.map(({ id }) => id)} />
        )}
      </div>
    </Page>
  );
}

export function FollowPage() {
  const { ref = "", from } = useUrlQuery();
  const query = useRead("state.follow", { ref, from });
  return (
    <Page title="Evidence">
      <Loaded query={query}>
        {({ kind, id }) => (
          <Navigate to="." href={subjectHref(kind, id) ?? `/events/${id}`} replace />
        )}
      </Loaded>
    </Page>
  );
}
