import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/layout.css";
import { signIn } from "./api/client.ts";
import { openSession, session } from "./api/session.ts";
import { halfFromLink } from "./api/token-half.ts";
import { moveToLocalhost, mustMove, takeMovedDrafts } from "./app/localhost.ts";
import { readAhead } from "./app/read-ahead.ts";

async function enter(): Promise<void> {
  const address = new URL(location.href);
  const token = address.searchParams.get("token");
  if (token !== null) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
    // The server refused the link, and this asks why.
    if (!halfFromLink) await signIn(token);
  }
  await openSession();
  if (mustMove && session.hasLocalPasskey) await moveToLocalhost(address);
  await takeMovedDrafts(address);
}

// This module stays small, so that the first reads are under way while the workbench loads.
void Promise.all([Promise.allSettled([enter()]), readAhead(), import("./app/start.tsx")]).then(
  ([[entered], ahead, { start }]) => start(entered, ahead),
);
