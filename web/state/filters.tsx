import type { Collection } from "../../src/kinds/records/collections.ts";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { labelOf } from "../ui/format.ts";
import { Link, useGo, useUrlQuery, withQuery } from "../ui/link.tsx";
import { statusName } from "./marks.tsx";

export const ANY_STATUS = "*";

type Counts = Output<"state.counts">["counts"];

/** Each choice counts what it would list, given the other one. */
export function Filters(props: { collection: Collection; family?: string; status?: string }) {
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
