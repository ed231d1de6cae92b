import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { Hono } from "hono";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { decisionMade, revisionProposed } from "../../review/events.ts";
import type { Event } from "../../store/ledger/event.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import type { Caller, Workspace } from "../../store/workspace/workspace.ts";
import { TOUCH_MS } from "../../trust/passkeys/touch.ts";
import { api } from "./api.ts";
import { guardedApp } from "./app.ts";
import { type Access, type Env, limitBody } from "./guards.ts";
import { listen } from "./listen.ts";
import type { TouchRequest } from "./routes.ts";
import { personalAccess } from "./tickets.ts";

/** Serves the one page on which a command that waits is signed. Its token opens nothing else. */
export async function serveTouchPage(
  { workspace, actor }: Caller,
  { command, options }: Omit<TouchRequest, "acts">,
  events: readonly Event[],
) {
  const token = randomBytes(32).toString("base64url");
  const admitPath = (path: string) => {
    if (path !== "/api/touch" && path !== "/api/session")
      fail("FORBIDDEN", "This address only signs one command.", "Run `countersign open`.");
  };
  const access: Access = {
    storeId: "touch",
    howToSignIn: "Follow the link that the command printed.",
    ...personalAccess(token, { actor, admitPath }),
  };
  const acts = await Promise.all(events.map((event) => wordsFor(workspace, event)));
  const page = new EventEmitter();
  const routes = new Hono<Env>()
    .get("/api/touch", (c) => c.json({ command, options, acts } satisfies TouchRequest))
    .post("/api/touch", limitBody, async (c) => {
      page.emit("answer", (await c.req.json()).credential);
      return c.body(null, 204);
    });
  const { port, close } = await listen(workspace, { host: "127.0.0.1", ports: [0] }, (closing) =>
    guardedApp(access, routes, api(workspace, access.storeId, closing)),
  );
  const answer = once(page, "answer", { signal: AbortSignal.timeout(TOUCH_MS) })
    .then(
      ([credential]: unknown[]) => credential,
      () => undefined,
    )
    .finally(close);
  return { url: `http://localhost:${port}/touch?token=${token}`, answer };
}

/** Its own text is not in the ledger yet, so it is known by its revision or its subject. */
async function wordsFor({ ledger, catalogue }: Workspace, event: Event): Promise<string> {
  const type = (await catalogue()).events.find((each) => each.type === event.type);
  const noun = type?.noun(event) ?? event.type;
  if (type?.standsForSubject) return `a version of ${noun} ${shortId(event.subject)}`;
  if (!isOfType(event, decisionMade)) return `${noun} on ${shortId(event.subject)}`;
  const { value, revision: id } = event.payload;
  const revision = await ledger.findById(id);
  const title = isOfType(revision, revisionProposed) ? revision.payload.title : undefined;
  return `${value.replaceAll("_", " ")}: revision ${shortId(id)}, ${await ledger.text(title)}`;
}
