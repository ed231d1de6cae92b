import "./diff.css";
import { CircleHelp } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { FieldChange } from "../../src/kinds/records/compare.ts";
import type { JournalEntry } from "../../src/kinds/records/schema/record.ts";
import { InlineCode } from "../ui/labels.tsx";
import { SmallDiff } from "../ui/small-diff.tsx";
import { compareTexts, type Row, rowsOf } from "../ui/small-diff-rows.ts";
import { isEmpty, textOf } from "./value.tsx";
import { fieldName } from "./words.ts";

/** Whether it is bookkeeping, or only adds or drops an empty field. */
export function isMinor({ bookkeeping, before, after }: FieldChange): boolean {
  return bookkeeping || (isEmpty(before) && isEmpty(after));
}

export function FieldDiff(props: { change: FieldChange; tools?: ReactNode; children?: ReactNode }) {
  const { field, before, after } = props.change;
  const rows = useMemo(() => compareValues(before, after), [before, after]);
  return (
    <fieldset className="state-change" aria-label={fieldName(field)}>
      <span className="muted" title={field}>
        {fieldName(field)}
      </span>
      <SmallDiff rows={rows} />
      {props.tools}
      {props.children}
    </fieldset>
  );
}

function compareValues(before: unknown, after: unknown): Row[] {
  const items = (value: unknown) => (value === undefined ? [] : [value].flat().map(textOf));
  const rows = compareTexts(items(before), items(after));
  if (rows.some(({ sign }) => sign !== "kept")) return rows;
  // They read alike but differ, as 3 and "3" do, or no list and an empty one.
  const json = (value: unknown) => (value === undefined ? [] : [JSON.stringify(value)]);
  return [...rowsOf("removed", json(before)), ...rowsOf("added", json(after))];
}

/** Why a record was changed, and what its proposer was unsure of. */
export function Journal({ entries }: { entries: JournalEntry[] }) {
  return entries.map(({ id, interpretation, uncertainty }) => (
    <div key={id} className="state-journal">
      <p>
        <InlineCode text={interpretation} />
      </p>
      {uncertainty.map((warning, index) => (
        <p key={index} className="state-warning">
          <CircleHelp data-tone="warn" />
          <span className="visually-hidden">Uncertain:</span>
          {warning}
        </p>
      ))}
    </div>
  ));
}
