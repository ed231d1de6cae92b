import { type Context, Hono } from "hono";
import { deleteCookie, setCookie } from "hono/cookie";
import { limitBody } from "./api.ts";
import { type Access, cookieName, type Env, identify } from "./guards.ts";

const COOKIE_SECONDS = 90 * 24 * 60 * 60;

/** Trades a token for a cookie, from the sign-in page or from a link, and takes the cookie back. */
export function signIn(access: Access) {
  const secure = access.origin?.startsWith("https:");
  const cookie = { httpOnly: true, secure, sameSite: "Strict" } as const;
  const remember = (c: Context, token: string) =>
    setCookie(c, cookieName(access), token, { ...cookie, maxAge: COOKIE_SECONDS });

  return new Hono<Env>()
    .post("/sign-in", limitBody, async (c) => {
      const token = (await c.req.text()).trim();
      await identify(access, token, "/api/session");
      remember(c, token);
      return c.body(null, 204);
    })
    .post("/sign-out", (c) => {
      deleteCookie(c, cookieName(access), cookie);
      return c.body(null, 204);
    })
    .get("*", async (c, next) => {
      const { origin, pathname, searchParams } = new URL(c.req.url);
      const token = searchParams.get("token");
      if (token === null) return next();
      try {
        await identify(access, token, "/api/session");
      } catch {
        // The page finds the token still in its address, and shows why it is refused.
        c.status(401);
        return next();
      }
      remember(c, token);
      searchParams.delete("token");
      const query = searchParams.size > 0 ? `?${searchParams.toString()}` : "";
      return c.redirect(`${access.origin ?? origin}${pathname}${query}`);
    });
}
