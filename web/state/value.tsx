import { Fragment } from "react";
import { Capped } from "../ui/capped.tsx";
import { shortId } from "../ui/format.ts";
import { Link } from "../ui/link.tsx";
import { hasPage, refHref } from "./addresses.ts";
import { fieldName } from "./words.ts";

export type Fields = Record<string, unknown>;

const MOST_ITEMS = 20;
const NAMES_REFS =
  /(state|owner|evidence)_refs?$|^(supersedes|superseded_by|promotion_target)_ref$/;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isEmpty(value: unknown): boolean {
  return value === undefined || value === "" || (Array.isArray(value) && value.length === 0);
}

/** Any value as text: an object takes a line for each field, and JSON serves below that. */
export function textOf(value: unknown): string {
  const flat = (held: unknown) => (typeof held === "string" ? held : JSON.stringify(held));
  if (!isFields(value)) return flat(value);
  const lines = Object.entries(value).map(([field, held]) => `${field}: ${flat(held)}`);
  return lines.join("\n") || "{}";
}

export function RefLink({ to, from }: { to: string; from?: string }) {
  return (
    <Link className="state-ref mono" href={refHref(to, from)}>
      {shortId(to)}
    </Link>
  );
}

export function FieldList({ fields }: { fields: [field: string, value: unknown][] }) {
  if (fields.length === 0) return null;
  return (
    <dl className="facts state-fields">
      {fields.map(([field, value]) => (
        <Fragment key={field}>
          <dt>{fieldName(field)}</dt>
          <dd>
            {Array.isArray(value) ? (
              <Items field={field} items={value} />
            ) : (
              <Value field={field} value={value} />
            )}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Items({ field, items }: { field: string; items: unknown[] }) {
  if (items.length === 0) return <span className="muted">None</span>;
  return (
    <Capped items={items} most={MOST_ITEMS}>
      {(shown) => (
        <ul data-several={items.length > 1}>
          {shown.map((value, index) => (
            <li key={index}>
              <Value field={field} value={value} />
            </li>
          ))}
        </ul>
      )}
    </Capped>
  );
}

function Value({ field, value }: { field: string; value: unknown }) {
  if (typeof value === "string" && NAMES_REFS.test(field) && hasPage(value))
    return <RefLink to={value} />;
  if (!isFields(value)) return textOf(value);
  // Situations, next actions and facets each have one field that says what they are.
  const lead = ["summary", "label", "name"].find((name) => typeof value[name] === "string");
  if (!lead) return textOf(value);
  const { [lead]: text, id: _, ...rest } = value;
  return (
    <>
      {textOf(text)}
      {Object.keys(rest).length > 0 && <p className="meta">{textOf(rest)}</p>}
    </>
  );
}
