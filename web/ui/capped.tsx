import { type ReactNode, useState } from "react";
import { Button } from "./controls.tsx";
import { formatNumber } from "./format.ts";

const STEP = 100;

/** The first `most` of some items, or the `latest`, and more on request. */
export function Capped<Item>(props: {
  items: Item[];
  most: number;
  latest?: boolean;
  /** An item that shows wherever it stands. */
  keeps?: (item: Item) => boolean;
  children: (items: Item[]) => ReactNode;
}) {
  const { items, most, latest, keeps, children } = props;
  const [limit, setLimit] = useState(most);
  const shown = items.filter(
    (item, index) => (latest ? items.length - 1 - index : index) < limit || keeps?.(item),
  );
  const hidden = items.length - shown.length;
  const step = Math.max(most, STEP);
  const more = hidden > 0 && (
    <div>
      <Button look="quiet" onClick={() => setLimit(limit + step)}>
        Show {hidden > step && `${step} of `}
        {formatNumber(hidden)} {latest ? "earlier" : "more"}
      </Button>
    </div>
  );
  return (
    <>
      {latest && more}
      {children(shown)}
      {!latest && more}
    </>
  );
}
