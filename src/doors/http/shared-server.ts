import { createMcpHandler } from "@modelcontextprotocol/server";
import { Hono, type MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { explain, fail } from "../../base/errors.ts";
import { inbox } from "../../review/inbox.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { invoke } from "../../store/workspace/operation.ts";
import { storeIdOf } from "../../store/workspace/place.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import {
  allGrants,
  grantFor,
  isLive,
  requirePath,
  requireRole,
} from "../../teams/tokens/tokens.ts";
import { createMcpServer } from "../mcp/server.ts";
import { api, callerOf } from "./api.ts";
import { guardedApp } from "./app.ts";
import { type Access, type Env, limitBody, requireIdentity } from "./guards.ts";
import { listen } from "./listen.ts";
import { openApi } from "./openapi.ts";
import { passkeySignIn } from "./passkey-sign-in.ts";
import { limitRate } from "./rate-limit.ts";
import { type Health, sharedServerRoutes } from "./routes.ts";
import { signInWithPasskey } from "./sign-in.ts";

const LOOPBACK = new Set(["127.0.0.1", "localhost", "::1", "[::1]"]);

export interface Serving {
  host: string;
  port: number;
  /** The address at which the team's proxy serves it. */
  origin?: string;
  requestsPerMinute: number;
  log: (line: string) => void;
}

export async function startSharedServer(workspace: Workspace, serving: Serving) {
  const { place } = workspace;
  const { host, log } = serving;
  const origin = serving.origin && parseOrigin(serving.origin);
  if (!LOOPBACK.has(host) && !(origin && (await allGrants(place)).some(isLive))) {
    fail(
      "UNSAFE_ADDRESS",
      `Other machines could reach ${host}, so it needs a public origin and a token first.`,
      "Add --origin https://… with your TLS proxy's address, and run `countersign token create`.",
    );
  }
  const passkeys = passkeySignIn(workspace);
  const access: Access = {
    storeId: storeIdOf(place),
    origin,
    howToSignIn:
      "Use a token that has not expired; the server's operator makes one with `countersign token create`.",
    async identify(token) {
      const grant = (await passkeys.grantFor(token)) ?? (await grantFor(place, token));
      return (
        grant && {
          actor: grant.actor,
          admit: (operation) => {
            requireRole(grant.role, operation);
            if (operation.usesFiles) refuseFiles();
          },
          admitPath: (path) => requirePath(grant.role, path),
        }
      );
    },
  };

  const { port, close } = await listen(workspace, { host, ports: [serving.port] }, (closing) => {
    const withinRate = limitRate(serving.requestsPerMinute);
    const extra = new Hono<Env>()
      .use("/api/*", withinRate)
      .route("/", signInWithPasskey(access, passkeys))
      .get("/api/openapi.json", () => Response.json(openApi(sharedServerRoutes)))
      .all("/mcp", requireIdentity(access), withinRate, limitBody, mcpOver(workspace, closing));
    return new Hono<Env>()
      .use(logRequests(log))
      .get("/health", (c) =>
        healthOf(workspace).then((health) => c.json(health, health.ok ? 200 : 503)),
      )
      .route("/", guardedApp(access, extra, api(workspace, access.storeId, closing)));
  });
  return {
    url: origin ?? `http://${host.includes(":") ? `[${host}]` : host}:${port}`,
    port,
    close,
  };
}

function refuseFiles(): never {
  const hint = "Use the command line, or `countersign open`, in your own clone.";
  return fail("FORBIDDEN", "A shared server neither reads nor writes a project's files.", hint);
}

function parseOrigin(given: string): string {
  const url = URL.parse(given);
  const isPrivate =
    url?.protocol === "https:" || (url?.protocol === "http:" && LOOPBACK.has(url.hostname));
  if (url && isPrivate && url.href === `${url.origin}/`) return url.origin;
  return fail(
    "INVALID_INPUT",
    `"${given}" is not an https origin.`,
    "Give one with no path, such as https://review.example.com.",
  );
}

/** Reads as the inbox does, through the log, the views and content, and tells nothing of it. */
async function healthOf(workspace: Workspace): Promise<Health> {
  try {
    await invoke(
      inbox,
      { workspace, actor: "agent:health", cwd: workspace.place.root },
      { all: true, limit: 1 },
    );
    return workspace.views.haltedAt ? { ok: false, code: "NEWER_FORMAT" } : { ok: true };
  } catch (error) {
    return { ok: false, code: explain(error).code };
  }
}

function mcpOver(workspace: Workspace, closing: AbortSignal): MiddlewareHandler<Env> {
  return (c) => {
    const caller = { ...callerOf(workspace, c), signal: closing };
    // The tools would otherwise act under whatever name the client gives itself.
    if (isPerson(caller.actor))
      fail(
        "FORBIDDEN",
        "MCP is for agents, and this is a person's token.",
        "Give the agent a token of its own.",
      );
    return createMcpHandler(() => createMcpServer(caller, { local: false })).fetch(c.req.raw);
  };
}

/** The route as declared, never the URL: a query can hold a token, or what someone searched for. */
function logRequests(log: Serving["log"]): MiddlewareHandler<Env> {
  return async (c, next) => {
    const start = performance.now();
    await next();
    const line = {
      time: new Date().toISOString(),
      method: c.req.method,
      route: routePath(c),
      status: c.res.status,
      ms: Math.round(performance.now() - start),
      actor: (c.var as Partial<Env["Variables"]>).identity?.actor,
      code: c.error && explain(c.error).code,
    };
    log(JSON.stringify(line));
  };
}
