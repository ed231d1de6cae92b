import { type Context, Hono } from "hono";
import { deleteCookie, setCookie } from "hono/cookie";
import * as z from "zod";
import { jsonIn } from "../../base/json.ts";
import { siteOf } from "../../store/ledger/passkey.ts";
import { parseInput } from "../../store/workspace/input.ts";
import { type Access, cookieName, type Env, identify, limitBody } from "./guards.ts";
import type { passkeySignIn } from "./passkey-sign-in.ts";

const COOKIE_SECONDS = 90 * 24 * 60 * 60;

const touched = z.object({ challenge: z.string(), credential: z.unknown().optional() });

/** Trades a token for a cookie, from the sign-in page or from a link, and takes the cookie back. */
export function signIn(access: Access) {
  return new Hono<Env>()
    .post("/sign-in", limitBody, async (c) => {
      const token = (await c.req.text()).trim();
      await identify(access, token, "/api/session");
      remember(c, access, token);
      return c.body(null, 204);
    })
    .post("/sign-out", (c) => {
      deleteCookie(c, cookieName(access), cookieOptions(access));
      return c.body(null, 204);
    })
    .get("*", async (c, next) => {
      const { origin, pathname, searchParams } = new URL(c.req.url);
      const given = searchParams.get("token");
      if (given === null) return next();
      const token = access.redeem?.(given, c.env.incoming.socket) ?? given;
      try {
        await identify(access, token, "/api/session");
      } catch {
        // The page finds the token still in its address, and shows why it is refused.
        c.status(401);
        return next();
      }
      remember(c, access, token);
      searchParams.delete("token");
      const query = searchParams.size > 0 ? `?${searchParams.toString()}` : "";
      return c.redirect(`${access.origin ?? origin}${pathname}${query}`);
    });
}

export function signInWithPasskey(access: Access, passkeys: ReturnType<typeof passkeySignIn>) {
  const site = (c: Context) => siteOf(c.req.header("origin") ?? "");
  return new Hono<Env>()
    .post("/sign-in/challenge", (c) => c.json(passkeys.options(site(c))))
    .post("/sign-in/passkey", limitBody, async (c) => {
      const { challenge, credential } = parseInput(touched, jsonIn(await c.req.text()));
      remember(c, access, await passkeys.signIn(site(c), challenge, credential));
      return c.body(null, 204);
    });
}

function remember(c: Context, access: Access, token: string): void {
  setCookie(c, cookieName(access), token, { ...cookieOptions(access), maxAge: COOKIE_SECONDS });
}

function cookieOptions({ origin }: Access) {
  return { httpOnly: true, secure: origin?.startsWith("https:"), sameSite: "Strict" } as const;
}
