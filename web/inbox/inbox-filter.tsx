import type { Status } from "../../src/review/schema.ts";
import { statuses } from "../review/badges.tsx";
import { FilterField, FilterForm } from "../ui/filter-form.tsx";
import { useUrlQuery } from "../ui/link.tsx";

export function useInboxFilter() {
  const { words, agent, branch, status } = useUrlQuery();
  // The server refuses a status that it does not know.
  return { words, agent, branch, status: status as Status | undefined };
}

export function InboxFilter({ byStatus }: { byStatus: boolean }) {
  const { show, status } = useUrlQuery();
  return (
    <FilterForm label="Filters" submitLabel="Filter">
      <input type="hidden" name="show" value={show ?? ""} />
      <FilterField name="words" label="Words" />
      <FilterField name="agent" label="Agent" />
      <FilterField name="branch" label="Branch" />
      {byStatus && (
        <label>
          <span className="muted">Status</span>
          <select key={status} name="status" defaultValue={status}>
            <option value="">Any</option>
            {Object.entries(statuses).map(([value, [label]]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </label>
      )}
    </FilterForm>
  );
}
