import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Context, Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { hasCode } from "../../base/errors.ts";
import { answerError } from "./errors.ts";
import { type Access, type Env, onlyThisOrigin, refuseForeign, requireIdentity } from "./guards.ts";
import { signIn } from "./sign-in.ts";

// The build puts the pages in `web`, beside the bundle.
const root = join(fileURLToPath(new URL(".", import.meta.url)), "web");

/** The API and the pages behind their guards. `extra` sees what has passed those, and sees it first. */
export function guardedApp(access: Access, extra: Hono<Env>, api: Hono<Env>) {
  return new Hono<Env>()
    .onError(answerError)
    .use(onlyThisOrigin, refuseForeign(access), async (c, next) => {
      await next();
      // Only the built assets have a hash in their names; all else is private, or changes.
      const isAsset = c.req.path.startsWith("/assets/") && c.res.ok;
      c.res.headers.set("cache-control", isAsset ? "max-age=31536000, immutable" : "no-store");
    })
    .use("/api/*", requireIdentity(access))
    .route("/", extra)
    .route("/api", api)
    .route("/", signIn(access))
    .on("GET", ["/assets/:name{\\w[\\w.-]*}", "/LICENSES.md"], builtFile)
    .get("/assets/*", (c) => c.notFound())
    .get("*", (c) => {
      const page = readFileSync(join(root, "index.html"), "utf8");
      const shared = access.personal ? "" : " data-shared";
      const half = c.var.tokenHalf ? ` data-token-half="${c.var.tokenHalf}"` : "";
      return c.html(page.replace("<html", `<html${shared}${half}`));
    });
}

/** In one write, so that the browser parses a script while the others are sent. */
function builtFile(c: Context) {
  const { path } = c.req;
  try {
    const type = getMimeType(path) ?? "text/plain; charset=utf-8";
    return c.body(readFileSync(join(root, path)), 200, { "content-type": type });
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENAMETOOLONG")) throw error;
    return c.notFound();
  }
}
