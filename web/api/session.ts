import type { SignedIn } from "../../src/doors/http/routes.ts";
import { getJson } from "./client.ts";

/** Who is signed in, and to which store. It is filled before the first page renders. */
export const session: SignedIn = {
  actor: "",
  name: "",
  storeId: "",
  refused: {},
  hasLocalPasskey: false,
};

export async function openSession(): Promise<void> {
  Object.assign(session, await getJson<SignedIn>("session"));
}

/** Tabs share one sign-in, so a tab must not go on showing one person's drafts to the next. */
export async function reloadIfSomeoneElse(): Promise<void> {
  const current = await getJson<SignedIn>("session").catch(() => session);
  if (current.actor !== session.actor) location.reload();
}
