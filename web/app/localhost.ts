import { post } from "../api/client.ts";
import { isShared } from "../api/server.ts";
import { session } from "../api/session.ts";

// WebAuthn refuses an IP address, and a browser keeps cookies and drafts by host. So the workbench
// moves itself to localhost. The drafts go through the server, since any site could write a link.

const MOVED = "#moved";

export const mustMove = !isShared && location.hostname !== "localhost";

export async function moveToLocalhost(address: URL): Promise<never> {
  const drafts = Object.entries<string>(localStorage).filter(([name]) =>
    name.startsWith(`countersign:${session.storeId}`),
  );
  const { token } = await (await post("/api/move", { drafts })).json();
  for (const [name] of drafts) localStorage.removeItem(name);
  const target = Object.assign(new URL(address), { hostname: "localhost" });
  if (drafts.length > 0) target.hash = MOVED;
  target.searchParams.set("token", token);
  location.replace(target);
  return new Promise(() => {});
}

export async function takeMovedDrafts(address: URL): Promise<void> {
  if (address.hash !== MOVED) return;
  const { drafts } = await (await post("/api/moved", {})).json();
  for (const [name, value] of drafts) localStorage.setItem(name, value);
  history.replaceState(history.state, "", location.pathname + location.search);
}
