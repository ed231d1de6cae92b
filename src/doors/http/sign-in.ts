import { type Context, Hono } from "hono";
import { deleteCookie, setCookie } from "hono/cookie";
import * as z from "zod";
import { jsonIn } from "../../base/json.ts";
import { siteOf } from "../../store/ledger/passkey.ts";
import { parseInput } from "../../store/workspace/input.ts";
import { type Access, cookieName, type Env, halvesOf, identify, limitBody } from "./guards.ts";
import type { passkeySignIn } from "./passkey-sign-in.ts";

const COOKIE_SECONDS = 90 * 24 * 60 * 60;

const touched = z.object({ challenge: z.string(), credential: z.unknown().optional() });

/** Gives a browser the halves of a token, from the sign-in page or from a link, and signs it out. */
export function signIn(access: Access) {
  return new Hono<Env>()
    .post("/sign-in", limitBody, async (c) => {
      const token = (await c.req.text()).trim();
      await identify(access, token, "/api/session");
      return c.text(remember(c, access, token));
    })
    .post("/sign-out", (c) => {
      deleteCookie(c, cookieName(access), cookieOptions(access));
      return c.body(null, 204);
    })
    .get("*", async (c, next) => {
      const given = c.req.query("token");
      if (given === undefined) return next();
      const token = access.redeem?.(given, c.env.incoming.socket) ?? given;
      await identify(access, token, "/api/session").then(
        () => c.set("tokenHalf", remember(c, access, token)),
        // The page gets no half, and shows why the token is refused.
        () => c.status(401),
      );
      return next();
    });
}

export function signInWithPasskey(access: Access, passkeys: ReturnType<typeof passkeySignIn>) {
  const site = (c: Context) => siteOf(c.req.header("origin") ?? "");
  return new Hono<Env>()
    .post("/sign-in/challenge", (c) => c.json(passkeys.options(site(c))))
    .post("/sign-in/passkey", limitBody, async (c) => {
      const { challenge, credential } = parseInput(touched, jsonIn(await c.req.text()));
      return c.text(remember(c, access, await passkeys.signIn(site(c), challenge, credential)));
    });
}

/** Sets the cookie's half, and gives the page's. */
function remember(c: Context, access: Access, token: string): string {
  const { cookie, page } = halvesOf(token);
  setCookie(c, cookieName(access), cookie, { ...cookieOptions(access), maxAge: COOKIE_SECONDS });
  return page;
}

function cookieOptions({ origin }: Access) {
  return { httpOnly: true, secure: origin?.startsWith("https:"), sameSite: "Strict" } as const;
}
