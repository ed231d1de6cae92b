import "./state.css";
import { Navigate } from "@tanstack/react-router";
import { BookCheck, Layers } from "lucide-react";
import type { ReactNode } from "react";
import type { Collection } from "../../src/kinds/records/collections.ts";
import type { Output } from "../api/client.ts";
import { usePages, useRead } from "../api/queries.ts";
import { Segmented } from "../ui/controls.tsx";
import { Empty, NoMatch } from "../ui/feedback.tsx";
import { labelOf } from "../ui/format.ts";
import { InlineCode } from "../ui/labels.tsx";
import { Link, useGo, useUrlQuery, withQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { Paged, Row, Rows } from "../ui/rows.tsx";
import { itemHref, subjectOf } from "./addresses.ts";
import { Duplicates, FactsInUse } from "./facts-in-use.tsx";
import { Marks, statusName } from "./marks.tsx";
import { StatePage } from "./state-page.tsx";

const LISTS = [
  {
    collection: "record",
    label: "Records",
    command: 'state propose launch --set summary="Ship in May"',
    hint: "A project, deal or decision is listed here once you accept it.",
  },
  {
    collection: "memory",
    label: "Facts",
    command: 'remember "Tests run with npm test"',
    hint: "Agents are told a fact or a rule once you accept it.",
  },
  {
    collection: "action",
    label: "Actions",
    command: "state review",
    hint: "An action that you accept is recorded here. Countersign never carries it out.",
  },
  {
    collection: "policy",
    label: "Policies",
    command: "policy add policy.json",
    hint: "Every proposal waits for a person, unless a policy of yours decides it.",
  },
] as const;

type Listed = (typeof LISTS)[number]["collection"];

export function ListPage() {
  const { show } = useUrlQuery();
  if (show === "memory") return <Navigate to="." href="/facts" replace />;
  const list = LISTS.find(({ collection }) => collection === show) ?? LISTS[0];
  return (
    <StatePage part={withQuery("/state", { show: list === LISTS[0] ? undefined : show })}>
      <List {...list} />
    </StatePage>
  );
}

export function FactsPage() {
  const { show, status = "active" } = useUrlQuery();
  const go = useGo();
  const tools = (
    <>
      {show !== "alike" && (
        <Filters collection="memory" status={status === ANY_STATUS ? undefined : status} />
      )}
      <Segmented
        label="Facts to show"
        value={show === "alike" ? "alike" : ""}
        options={[
          ["", "List"],
          ["alike", "Near-duplicates"],
        ]}
        onChange={(value) => go(withQuery("/facts", { show: value || undefined }))}
      />
    </>
  );
  const frame = (list: ReactNode) => (
    <Page title="Facts" tools={tools}>
      {list}
    </Page>
  );
  if (show === "alike") return <Duplicates frame={frame} />;
  if (status !== "active") return frame(<List {...LISTS[1]} />);
  return <FactsInUse frame={frame} empty={<NoneYet {...LISTS[1]} />} />;
}

function NoneYet({ collection, label, hint, command }: (typeof LISTS)[number]) {
  const icon = collection === "memory" ? BookCheck : Layers;
  return (
    <Empty icon={icon} title={`No ${label.toLowerCase()} yet`} command={command}>
      {hint}
    </Empty>
  );
}

function List(list: (typeof LISTS)[number]) {
  const { collection, label } = list;
  const { family, status: chosen } = useUrlQuery();
  const isFacts = collection === "memory";
  const asked = chosen ?? ANY_STATUS;
  const status = asked === ANY_STATUS ? undefined : asked;
  // No event says that cited code has changed.
  const query = usePages("state.list", { collection, family, status }, "after", {
    polled: isFacts,
  });

  return (
    <>
      {!isFacts && <Filters {...{ collection, family, status }} />}
      <Paged
        query={query}
        itemsOf={({ items }) => items}
        empty={family || chosen ? <NoMatch /> : <NoneYet {...list} />}
      >
        {(items) => (
          <Rows label={label}>
            {items.map((item) => (
              <Item key={item.id} {...{ collection, item }} />
            ))}
          </Rows>
        )}
      </Paged>
    </>
  );
}

function Item(props: { collection: Listed; item: Output<"state.list">["items"][number] }) {
  const { collection, item } = props;
  const { id, status } = item;
  const Icon = collection === "memory" ? BookCheck : Layers;
  const goesWithoutSaying = collection === "memory" && status === "active";
  return (
    <li>
      <Row
        href={itemHref(subjectOf({ collection, id }))}
        icon={<Icon data-tone="accent" />}
        title={<InlineCode text={item.summary} />}
        at={item.changedAt}
        marks={
          <Marks
            {...item}
            status={status && !goesWithoutSaying ? statusName(collection, status) : null}
          />
        }
      >
        {item.family && <span>{labelOf(item.family)}</span>}
        <span className="mono truncate">{item.paths.join(", ") || id}</span>
      </Row>
    </li>
  );
}

const ANY_STATUS = "*";

type Counts = Output<"state.counts">["counts"];

/** Each choice counts what it would list, given the other one. */
function Filters(props: { collection: Collection; family?: string; status?: string }) {
  const { collection, family } = props;
  const status = props.status?.toLowerCase();
  const counts = (useRead("state.counts", { collection }).data?.counts ?? []).map((each) => ({
    ...each,
    status: each.status?.toLowerCase() ?? null,
  }));
  const chosen = useUrlQuery();
  const go = useGo();
  const hrefWith = (change: typeof chosen) =>
    withQuery(collection === "memory" ? "/facts" : "/state", { ...chosen, ...change });
  const families = valuesOf(counts.map((each) => each.family));
  const statuses = valuesOf([...counts.map((each) => each.status), status]);
  if (counts.length === 0 || families.length + statuses.length === 0) return null;

  return (
    <div className="state-filters">
      {families.length > 0 && (
        <nav aria-label="Family">
          {[undefined, ...families].map((name) => (
            <Link key={name ?? ""} href={hrefWith({ family: name })} aria-current={name === family}>
              {name ? labelOf(name) : "All"}
              <span className="muted">{total(counts, name, status)}</span>
            </Link>
          ))}
        </nav>
      )}
      <select
        aria-label="Status"
        value={status ?? ANY_STATUS}
        onChange={({ target }) => go(hrefWith({ status: target.value }))}
      >
        <option value={ANY_STATUS}>Any status</option>
        {statuses.map((name) => (
          <option key={name} value={name}>
            {statusName(collection, name)} ({total(counts, family, name)})
          </option>
        ))}
      </select>
    </div>
  );
}

function valuesOf(values: (string | null | undefined)[]): string[] {
  return [...new Set(values.flatMap((value) => value || []))].sort();
}

function total(counts: Counts, family?: string, status?: string): string {
  return counts
    .filter((each) => (!family || each.family === family) && (!status || each.status === status))
    .reduce((sum, each) => sum + each.count, 0)
    .toLocaleString("en");
}
