import type { Database } from "../store/views/view.ts";
import type { Base } from "./events.ts";
import { isUndecided, type Review } from "./settle.ts";
import { headIdsOf } from "./versions.ts";

/** Whether its base has moved on, so that accepting it would fail. */
export function isOvertaken(db: Database, { status, heads }: Review): boolean {
  return (
    isUndecided(status) &&
    heads.every(({ payload }) => payload.bases?.some((base) => hasMoved(db, base)))
  );
}

export function hasMoved(db: Database, { subject, parents, onEveryHead }: Base): boolean {
  const heads = headIdsOf(db, subject);
  return onEveryHead
    ? heads.some((id) => !parents.includes(id))
    : parents.some((id) => !heads.includes(id));
}
