import "./rows.css";
import { type ReactNode, useEffect, useRef } from "react";
import { Button } from "./controls.tsx";
import { Loaded } from "./feedback.tsx";
import { useShortcuts } from "./keys.ts";
import { Time } from "./labels.tsx";
import { Link } from "./link.tsx";
import { useVisit } from "./visit.ts";

/** A page's main list. Each `<li>` holds a `Row`, and `j` and `k` walk through them. */
export function Rows({ label, children }: { label: string; children: ReactNode }) {
  const list = useRef<HTMLUListElement>(null);
  const visit = useVisit();
  const allRows = () => [...(list.current?.querySelectorAll<HTMLAnchorElement>("a.row") ?? [])];

  function remember({ target }: { target: Element }) {
    const rows = allRows();
    const at = rows.findIndex((row) => row.closest("li") === target.closest("li"));
    const hrefs = rows.map(({ href }) => href);
    const cursor = [...hrefs.slice(at), ...hrefs.slice(0, at).reverse()];
    if (at >= 0) Object.assign(visit, { cursor });
  }
  /** The row that last had the focus, or the nearest that is still listed. */
  function cursorRow() {
    const rows = new Map(allRows().map((row) => [row.href, row]));
    return rows.get(visit.cursor?.find((href) => rows.has(href)) ?? "");
  }
  function step(by: number) {
    const [rows, cursor] = [allRows(), cursorRow()];
    rows[cursor ? Math.max(0, rows.indexOf(cursor) + by) : 0]?.focus();
  }
  // The focus is lost with a row that has gone, a form that has closed, and on the way back here.
  useEffect(() => {
    if (document.activeElement === document.body) cursorRow()?.focus({ preventScroll: true });
  });
  useShortcuts("List", [
    { keys: "j", label: "Next row (Enter opens it)", run: () => step(1) },
    { keys: "k", label: "Previous row", run: () => step(-1) },
  ]);
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- focus bubbles up from its rows
    <ul className="rows" aria-label={label} ref={list} onFocus={remember}>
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
