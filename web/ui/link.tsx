import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import type { ComponentProps, MouseEvent } from "react";

type Query = Record<string, string | undefined>;

/** A link to another page of the workbench. */
export function Link({ href, onClick, children, ...rest }: ComponentProps<"a"> & { href: string }) {
  const go = useGo();
  function follow(event: MouseEvent<HTMLAnchorElement>) {
    onClick?.(event);
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href);
  }
  return (
    <a href={href} onClick={follow} {...rest}>
      {children}
    </a>
  );
}

export function useGo(): (href: string, options?: { replace: boolean }) => void {
  const navigate = useNavigate();
  return (href, options) => void navigate({ href, ...options });
}

/** The `$id` in the page's path. */
export function usePathId(): string {
  return useParams({ strict: false }).id;
}

export function useUrlQuery(): Query {
  return useSearch({ strict: false });
}

/** `path` with the fields of `query` that have a value. */
export function withQuery(path: string, query: Query): string {
  const fields = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return fields.length > 0 ? `${path}?${new URLSearchParams(fields)}` : path;
}

/** A link that looks like a button. */
export function ButtonLink(props: ComponentProps<typeof Link>) {
  return <Link className="button" {...props} />;
}
