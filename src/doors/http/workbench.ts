import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { Hono } from "hono";
import * as z from "zod";
import { hashJson } from "../../base/hash.ts";
import { homePath, readSettings, writeSettings } from "../../store/workspace/home.ts";
import { parseInput } from "../../store/workspace/input.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { guardedApp } from "./app.ts";
import { type Access, type Env, limitBody } from "./guards.ts";
import { listen } from "./listen.ts";
import { personalAccess } from "./tickets.ts";

const LOOPBACK = "127.0.0.1";
const PROOF_TIMEOUT_MS = 2_000;

// A browser keeps drafts and cookies by origin, so a restart takes the same port and token again.
const remembered = z.object({ port: z.int(), token: z.string().min(32) });

const moving = z.object({ drafts: z.array(z.tuple([z.string(), z.string()])) });

export interface Workbench {
  origin: string;
  token: string;
  /** Absent where another process serves it. */
  close?: () => Promise<void>;
}

/** Serves `actor` on loopback. Port 0 is any free one. */
export async function startWorkbench(
  workspace: Workspace,
  actor: string,
  port = 0,
): Promise<Required<Workbench>> {
  const { storeId, file } = identify(workspace, actor);
  const last = await readSettings(file, remembered);
  const token = last?.token ?? randomBytes(32).toString("base64url");
  const access: Access = {
    storeId,
    howToSignIn: "Run `countersign open` in your own terminal, and follow its link.",
    ...personalAccess(token, { actor }),
  };
  // A page that moves to localhost for a passkey leaves its drafts here, and takes them there.
  const drafts: [string, string][] = [];
  const own = new Hono<Env>()
    .get("/proof/:challenge", (c) => c.text(proofOf(token, c.req.param("challenge"))))
    .post("/api/move", limitBody, async (c) => {
      drafts.push(...parseInput(moving, await c.req.json()).drafts);
      return c.json({ token });
    })
    .post("/api/moved", (c) => c.json({ drafts: drafts.splice(0) }));
  const ports = port || !last ? [port] : [last.port, 0];
  const { port: bound, close } = await listen(workspace, { host: LOOPBACK, ports }, (closing) =>
    pagesFirst(access, own, async () =>
      (await import("./api.ts")).api(workspace, storeId, closing),
    ),
  );
  await writeSettings(file, { port: bound, token }).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return { origin: `http://${LOOPBACK}:${bound}`, token, close };
}

/** Loads the API once a page is sent, while the browser is busy starting it. */
function pagesFirst(access: Access, own: Hono<Env>, loadApi: () => Promise<Hono<Env>>) {
  const pages = guardedApp(access, own, new Hono());
  let loading: Promise<Hono<Env>> | undefined;
  const whole = () => (loading ??= loadApi().then((api) => guardedApp(access, own, api)));
  const fetch: Hono<Env>["fetch"] = async (request, env) => {
    if (new URL(request.url).pathname.startsWith("/api/"))
      return (await whole()).fetch(request, env);
    const response = await pages.fetch(request, env);
    // The first request that needs it reports a failure.
    if (response.ok) setImmediate(() => void whole().catch(() => {}));
    return response;
  };
  return { fetch };
}

/** The workbench that already serves this person and store, if one does. */
export async function runningWorkbench(
  workspace: Workspace,
  actor: string,
): Promise<Workbench | undefined> {
  const last = await readSettings(identify(workspace, actor).file, remembered);
  if (!last) return undefined;
  const origin = `http://${LOOPBACK}:${last.port}`;
  const challenge = randomUUID();
  const answer = await fetch(`${origin}/proof/${challenge}`, {
    signal: AbortSignal.timeout(PROOF_TIMEOUT_MS),
    redirect: "error",
  })
    .then((response) => response.text())
    .catch(() => undefined);
  return answer === proofOf(last.token, challenge) ? { origin, token: last.token } : undefined;
}

function identify({ place }: Workspace, actor: string) {
  const storeId = hashJson([place.store, actor]).slice(0, 16);
  return { storeId, file: homePath("workbenches", `${storeId}.json`) };
}

/** Lets a command check that a port is still its workbench, without showing the token to it. */
function proofOf(token: string, challenge: string): string {
  return createHmac("sha256", token).update(challenge).digest("hex");
}
