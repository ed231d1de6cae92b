import { useLocation } from "@tanstack/react-router";
import type { ReactNode, SyntheticEvent } from "react";
import { Button } from "./controls.tsx";
import { useGo, useUrlQuery, withQuery } from "./link.tsx";

/** Its named fields are the query of the page's address. */
export function FilterForm(props: { label: string; submitLabel: string; children: ReactNode }) {
  const { pathname } = useLocation();
  const go = useGo();
  function apply(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const fields = [...event.currentTarget.querySelectorAll<HTMLInputElement>("[name]")];
    go(
      withQuery(
        pathname,
        Object.fromEntries(fields.map(({ name, value }) => [name, value.trim()])),
      ),
    );
  }
  return (
    <form className="filters" aria-label={props.label} onSubmit={apply}>
      {props.children}
      <Button type="submit">{props.submitLabel}</Button>
    </form>
  );
}

export function FilterField(props: {
  name: string;
  label: string;
  placeholder?: string;
  type?: string;
}) {
  const { label, ...field } = props;
  const value = useUrlQuery()[field.name];
  return (
    <label>
      <span className="muted">{label}</span>
      <input key={value} {...field} defaultValue={value} />
    </label>
  );
}
