import { useRead } from "../api/queries.ts";
import { useTitleCount } from "../ui/title.ts";
import { useNotifications } from "./notifications.tsx";

/** It is on every page, so it also keeps the tab's title and tells of what arrives. */
export function WaitingCount() {
  const waiting = useRead("inbox", { limit: 1 }, { polled: true }).data?.waiting ?? 0;
  useTitleCount(waiting);
  useNotifications();
  return waiting ? <span className="nav-count">{waiting > 999 ? "999+" : waiting}</span> : null;
}
