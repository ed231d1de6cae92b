import "./rows.css";
import { type ReactNode, useRef } from "react";
import { Button } from "./controls.tsx";
import { Loaded } from "./feedback.tsx";
import { useShortcuts } from "./keys.ts";
import { Time } from "./labels.tsx";
import { Link } from "./link.tsx";

/** A page's main list. Each `<li>` holds a `Row`, and `j` and `k` walk through them. */
export function Rows({ label, children }: { label: string; children: ReactNode }) {
  const list = useRef<HTMLUListElement>(null);
  function step(by: number) {
    const rows = [...(list.current?.querySelectorAll<HTMLElement>(".row") ?? [])];
    const current = rows.findIndex((row) => row === document.activeElement);
    rows[Math.max(0, current + by)]?.focus();
  }
  useShortcuts("List", [
    { keys: "j", label: "Next row (Enter opens it)", run: () => step(1) },
    { keys: "k", label: "Previous row", run: () => step(-1) },
  ]);
  return (
    <ul className="rows" aria-label={label} ref={list}>
      {children}
    </ul>
  );
}

interface RowProps {
  href: string;
  icon?: ReactNode;
  title: ReactNode;
  /** Small facts, under the title. */
  children?: ReactNode;
  /** How it stands, mostly as badges. */
  marks?: ReactNode;
  at?: string | null;
}

export function Row({ href, icon, title, children, marks, at }: RowProps) {
  return (
    <Link className="row" href={href}>
      {icon}
      <div className="row-text">
        <div className="grow">
          <strong className="clamp">{title}</strong>
          {children && <div className="meta">{children}</div>}
        </div>
        <div className="marks">{marks}</div>
      </div>
      {at && <Time at={at} />}
    </Link>
  );
}

interface Pages<Page> {
  data: { pages: Page[] } | undefined;
  error: unknown;
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  refetch: () => unknown;
  fetchNextPage: () => unknown;
}

/** The items of the pages read so far, and a button that reads the next. */
export function Paged<Page, Item>(props: {
  query: Pages<Page>;
  itemsOf: (page: Page) => Item[];
  empty?: ReactNode;
  children: (items: Item[]) => ReactNode;
}) {
  const { query, itemsOf, empty, children } = props;
  return (
    <>
      <Loaded query={query}>
        {({ pages }) => {
          const items = pages.flatMap(itemsOf);
          return items.length > 0 ? children(items) : empty;
        }}
      </Loaded>
      {query.hasNextPage && (
        <div className="more">
          <Button disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            Show more
          </Button>
        </div>
      )}
    </>
  );
}
