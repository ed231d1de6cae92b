import { useLocation } from "@tanstack/react-router";
import { useState } from "react";

/** Where the reader was on a page. */
export interface Visit {
  scrollTop?: number;
  /** The address of the row under the cursor, then of those below it, then of those above. */
  cursor?: string[];
}

const visits = new Map<string, Visit>();

/** The record of this entry in the browser's history, which Back and Forward find again. */
export function useVisit(): Visit {
  const { pathname, state } = useLocation();
  // A page that is being left sees the next page's entry, and must not write to that.
  const [ownPath] = useState(pathname);
  const key = `${ownPath} ${state.key}`;
  const visit = visits.get(key) ?? {};
  visits.set(key, visit);
  return visit;
}
