import { labelOf } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";

/** A fact that is retired is stored with the status that State System has for it. */
const FACT_STATUSES = new Map([
  ["active", "In use"],
  ["superseded", "Replaced"],
  ["rejected", "Retired"],
]);

export function statusName(collection: string, status: string): string {
  return (collection === "memory" && FACT_STATUSES.get(status)) || labelOf(status);
}

export function Marks(props: { status?: string | null; stale: unknown; disputed?: boolean }) {
  return (
    <>
      {props.disputed && <Badge tone="bad">Disputed</Badge>}
      {Boolean(props.stale) && <Badge tone="warn">Stale</Badge>}
      {props.status && (
        <Badge title={props.status}>
          <span className="truncate">{props.status}</span>
        </Badge>
      )}
    </>
  );
}
