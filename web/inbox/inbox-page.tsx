import "./inbox.css";
import { GitMerge, Inbox, ListTree } from "lucide-react";
import { Fragment } from "react";
import { usePages, useRead } from "../api/queries.ts";
import { isShared } from "../api/server.ts";
import { IconButton, Segmented } from "../ui/controls.tsx";
import { Empty, NoMatch, Notice } from "../ui/feedback.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { Actor } from "../ui/labels.tsx";
import { useGo, useUrlQuery, withQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { Paged, Rows } from "../ui/rows.tsx";
import { useStored } from "../ui/stored.ts";
import { InboxFilter, useInboxFilter } from "./inbox-filter.tsx";
import { InboxRow, Tick } from "./inbox-row.tsx";
import { LandNotice } from "./land-notice.tsx";
import { NotificationsToggle } from "./notifications.tsx";
import { OvertakenNotice } from "./overtaken-notice.tsx";
import { type Item, type Selection, useSelection } from "./selection.ts";
import { SelectionBar } from "./selection-bar.tsx";
import { WebhookNotice } from "./webhook-notice.tsx";

export function InboxPage() {
  const filter = useInboxFilter();
  const filtered = Object.values(filter).some(Boolean);
  const { show } = useUrlQuery();
  const toLand = show === "land" && !isShared;
  const all = !toLand && (show === "all" || Boolean(filter.status));
  const go = useGo();
  const [grouped, setGrouped] = useStored("inbox-grouped", false);
  // No event says that an agent has begun to wait, or that git has a new commit.
  const query = usePages("inbox", { all, ...(toLand && { toLand }), ...filter }, "after", {
    polled: !all,
  });
  const items = query.data?.pages.flatMap((page) => page.items) ?? [];
  const accepted = useRead("inbox", isShared ? undefined : { toLand: true }, { polled: true }).data;
  const landLabel = accepted?.items.length
    ? `To land (${accepted.items.length}${accepted.next ? "+" : ""})`
    : "To land";
  const selection = useSelection(items);
  const unlisted = selection.failures.filter(({ item }) => !items.some(({ id }) => id === item.id));

  const tools = (
    <>
      <NotificationsToggle />
      <IconButton
        icon={ListTree}
        label="Group by agent and worktree"
        aria-pressed={grouped}
        onClick={() => setGrouped(!grouped)}
      />
      <Segmented
        label="Proposals to show"
        value={toLand ? "land" : all ? "all" : ""}
        options={[
          ["", "Waiting"],
          ...(isShared ? [] : [["land", landLabel] as [string, string]]),
          ["all", "All proposals"],
        ]}
        onChange={(show) =>
          go(withQuery("/", { ...filter, status: show === "all" ? filter.status : "", show }))
        }
      />
    </>
  );
  return (
    <>
      <Page title="Inbox" tools={tools}>
        <div className="stack">
          <WebhookNotice />
          <OvertakenNotice items={items} />
          {toLand && (
            <LandNotice
              listed={items}
              selection={selection}
              branch={query.data?.pages[0]?.landsOn}
            />
          )}
          {unlisted.map(({ item, error }) => (
            <Notice key={item.id} tone="bad">
              <strong>{item.title}:</strong> {error.message}
            </Notice>
          ))}
          <InboxFilter byStatus={!toLand} />
          <Paged
            query={query}
            itemsOf={(page) => page.items}
            empty={
              filtered ? (
                <NoMatch />
              ) : toLand ? (
                <Empty icon={GitMerge} title="Nothing is left to land">
                  Accepted changes wait here until they are merged.
                </Empty>
              ) : (
                <Empty
                  icon={Inbox}
                  title={all ? "No proposals yet" : "Nothing waits for you"}
                  command="propose"
                >
                  A change appears here the moment that you or an agent proposes it.
                  {!all && !isShared && " What you accept waits under To land."}
                </Empty>
              )
            }
          >
            {() => <Items {...{ items, selection, grouped, all }} />}
          </Paged>
        </div>
      </Page>
      {selection.chosen.length > 0 && <SelectionBar selection={selection} />}
    </>
  );
}

/** State from one origin, such as the rules of one file, is always grouped, to be decided together. */
function isOneOfSeveral({ id, kind, origin }: Item, items: Item[]): boolean {
  return (
    kind === "state" && !!origin && items.some((each) => each.id !== id && each.origin === origin)
  );
}

function Items(props: { items: Item[]; selection: Selection; grouped: boolean; all: boolean }) {
  const { items, selection, grouped, all } = props;
  const tickFocused = () => document.activeElement?.closest("li")?.querySelector("input")?.click();
  useShortcuts("List", [
    { keys: "x", label: "Select this row", run: tickFocused },
    { keys: "X", label: "Select every row", run: () => selection.set(items, true) },
  ]);

  // A group stands where its first item would.
  const groups = Map.groupBy(items, (item) =>
    grouped || isOneOfSeveral(item, items)
      ? [item.actor, item.origin].filter(Boolean).join(", ")
      : "",
  );
  const ungroupedFirst = [...groups].sort(([one], [other]) => Number(!other) - Number(!one));
  return (
    <Rows label="Proposals">
      {ungroupedFirst.map(([name, members]) => (
        <Fragment key={name}>
          {name && members[0] && (
            <li className="row-group">
              <Tick label={`Select all from ${name}`} items={members} selection={selection} />
              <Actor actor={members[0].actor} />
              <span className="muted truncate grow">{members[0].origin}</span>
              <span className="muted">{members.length}</span>
            </li>
          )}
          {members.map((item) => (
            <InboxRow key={item.id} {...{ item, selection, all }} grouped={name !== ""} />
          ))}
        </Fragment>
      ))}
    </Rows>
  );
}
