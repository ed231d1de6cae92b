import { useLocation } from "@tanstack/react-router";
import { ListFilter } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { Button } from "./controls.tsx";
import { useGo, useUrlQuery, withQuery } from "./link.tsx";
import { useMinWidth } from "./media.ts";

/** Its named fields are the query of the page's address. On a phone it is folded until it is used. */
export function FilterForm(props: { label: string; submitLabel: string; children: ReactNode }) {
  const { pathname } = useLocation();
  const go = useGo();
  const isUsed = Object.entries(useUrlQuery()).some(([name, value]) => name !== "show" && value);
  const [isOpen, setOpen] = useState(false);
  const isWide = useMinWidth(720);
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
  if (!isWide && !isUsed && !isOpen) {
    return (
      <div className="filters">
        <Button look="quiet" icon={ListFilter} onClick={() => setOpen(true)}>
          {props.label}
        </Button>
      </div>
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
