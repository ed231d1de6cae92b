import { type ReactNode, useDeferredValue } from "react";

/** Draws its children once the page has nothing more urgent to draw, such as the change itself. */
export function Deferred({ children }: { children: ReactNode }) {
  return useDeferredValue(true, false) && children;
}
