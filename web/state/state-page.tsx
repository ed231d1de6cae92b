import "./state.css";
import type { ReactNode } from "react";
import { useRead } from "../api/queries.ts";
import { Segmented } from "../ui/controls.tsx";
import { FilterField, FilterForm } from "../ui/filter-form.tsx";
import { useGo, useUrlQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";

const PARTS: [href: string, label: string][] = [
  ["/state", "Records"],
  ["/state?show=action", "Actions"],
  ["/state?show=policy", "Policies"],
  ["/state/brief", "Brief"],
  ["/state/context", "Context"],
];

/** The frame of the lists, the brief and the preview. `part` is the address of its tab. */
export function StatePage({ part, children }: { part: string; children: ReactNode }) {
  const go = useGo();
  const tabs = <Segmented label="Part to show" value={part} options={PARTS} onChange={go} />;
  return (
    <Page title="State" tools={tabs}>
      {children}
    </Page>
  );
}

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
