import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { api } from "./api.ts";
import { answerError } from "./errors.ts";
import { type Access, type Env, onlyThisOrigin, refuseForeign, requireIdentity } from "./guards.ts";
import { signIn } from "./sign-in.ts";

// The build puts the pages in `web`, beside the bundle.
const root = fileURLToPath(new URL(".", import.meta.url));
const files = serveStatic({ root, rewriteRequestPath: (path) => `/web${path}` });

/** The API and the pages behind their guards. `extra` sees what has passed those, and sees it first. */
export function guardedApp(
  workspace: Workspace,
  access: Access,
  closing: AbortSignal,
  extra: Hono<Env>,
) {
  return new Hono<Env>()
    .onError(answerError)
    .use(onlyThisOrigin, refuseForeign(access), async (c, next) => {
      await next();
      // Only the built assets have a hash in their names; all else is private, or changes.
      const isAsset = c.req.path.startsWith("/assets/") && c.res.ok;
      c.header("cache-control", isAsset ? "max-age=31536000, immutable" : "no-store");
    })
    .use("/api/*", requireIdentity(access))
    .route("/", extra)
    .route("/api", api(workspace, access.storeId, closing))
    .route("/", signIn(access))
    .on("GET", ["/assets/*", "/LICENSES.md"], files)
    .get("/assets/*", (c) => c.notFound())
    .get("*", async (c) => {
      const page = await readFile(join(root, "web/index.html"), "utf8");
      return c.html(access.personal ? page : page.replace("<html", "<html data-shared"));
    });
}
