import { useRead } from "../api/queries.ts";
import { FilterField, FilterForm } from "../ui/filter-form.tsx";
import { useUrlQuery } from "../ui/link.tsx";

/** Who reads and about what, as the address has it. */
export function useFocus() {
  const { persona, about, path } = useUrlQuery();
  return { persona, about, paths: path ? [path] : [] };
}

export function FocusForm({ budget }: { budget?: boolean }) {
  const chosen = useUrlQuery();

  const personas = useRead("state.list", { collection: "persona", limit: 200 }).data?.items ?? [];

  return (
    <FilterForm label="Focus" submitLabel="Show">
      <label>
        <span className="muted">Persona</span>
        <select
          name="persona"
          value={chosen.persona ?? ""}
          onChange={({ target }) => target.form?.requestSubmit()}
        >
          <option value="">Any agent</option>
          {personas.map(({ id, summary }) => (
            <option key={id} value={id}>
              {summary}
            </option>
          ))}
        </select>
      </label>
      <FilterField name="about" label="About" placeholder="A topic" />
      <FilterField name="path" label="Path" placeholder="A file or folder" />
      {budget && (
        <FilterField name="budget" label="Budget in tokens" placeholder="3000" type="number" />
      )}
    </FilterForm>
  );
}
