import { useEffect, useRef, useState } from "react";
import { signedInUrl } from "./client.ts";
import { queryClient, refresh, useRead } from "./queries.ts";
import { reloadIfSomeoneElse } from "./session.ts";

const RECONNECT_MS = 3000;
/** Connecting has everything read again, which should not compete with the first screen. */
const FIRST_CONNECT_MS = 400;

/** Keeps every page current, and tells whether the server can be reached. */
export function useLiveUpdates(): boolean {
  const [connected, setConnected] = useState(true);
  useErasures();

  useEffect(() => {
    let changes: EventSource | undefined;
    let retry: number | undefined;

    // A browser allows six connections to one server, so a hidden tab gives its own back.
    function connect() {
      changes?.close();
      window.clearTimeout(retry);
      if (document.hidden) return;
      changes = new EventSource(signedInUrl("changes"));
      changes.addEventListener("change", () => {
        setConnected(true);
        void refresh();
      });
      changes.addEventListener("error", () => {
        setConnected(false);
        changes?.close();
        retry = window.setTimeout(connect, RECONNECT_MS);
      });
    }

    retry = window.setTimeout(connect, FIRST_CONNECT_MS);
    document.addEventListener("visibilitychange", connect);
    window.addEventListener("focus", reloadIfSomeoneElse);
    return () => {
      window.removeEventListener("focus", reloadIfSomeoneElse);
      document.removeEventListener("visibilitychange", connect);
      window.clearTimeout(retry);
      changes?.close();
    };
  }, []);

  return connected;
}

/** Content never changes, but it can be erased, and then an open page must let go of it too. */
function useErasures(): void {
  const { data } = useRead("log", { type: "content.erased", limit: 1 });
  const latest = data && (data.events[0]?.id ?? "none");
  const known = useRef(latest);
  useEffect(() => {
    if (known.current && known.current !== latest)
      void queryClient.resetQueries({ queryKey: ["immutable"] });
    known.current = latest;
  }, [latest]);
}
