import type { Socket } from "node:net";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { getCookie } from "hono/cookie";
import { secureHeaders } from "hono/secure-headers";
import { fail } from "../../base/errors.ts";
import { formatBytes, limits } from "../../base/limits.ts";
import type { Caller } from "../../store/workspace/workspace.ts";

/** Who a request is from. It comes from the token alone. */
export interface Identity extends Pick<Caller, "actor" | "admit"> {
  /** Refuses a path that the token does not cover, whether or not it is an operation's. */
  admitPath?: (path: string) => void;
  reauthenticate: NonNullable<Caller["reauthenticate"]>;
}

export type Env = {
  Bindings: HttpBindings;
  Variables: {
    identity: Identity;
    /** For the page that a sign-in link opens. */
    tokenHalf?: string;
  };
};

/** What tells the workbench of one person from the server of a team. */
export interface Access {
  /** Names the cookie: browsers share cookies between the ports of one host. */
  storeId: string;
  /** The address at which a proxy serves it. */
  origin?: string;
  /** One person's own, where only a link from the command line signs in. */
  personal?: true;
  identify(token: string): Promise<Omit<Identity, "reauthenticate"> | undefined>;
  /** Gives the token for a ticket that holds. */
  redeem?(ticket: string, socket: Socket): string | undefined;
  howToSignIn: string;
}

export const onlyThisOrigin = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    styleSrc: ["'self'", "'unsafe-inline'"],
    imgSrc: ["'self'", "data:"],
    objectSrc: ["'none'"],
    baseUri: ["'none'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
  strictTransportSecurity: false,
});

export const limitBody = bodyLimit({ maxSize: limits.inputBytes, onError: refuseLargeBody });

export function refuseLargeBody(): never {
  const message = `The body is over the limit of ${formatBytes(limits.inputBytes)}.`;
  return fail("LIMIT_EXCEEDED", message, "Nothing was stored. Send it in parts.");
}

// No site can rebind these names. The port is open, since a forward may come from any.
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/** Refuses a rebound DNS name, and any request that another site's page made. */
export function refuseForeign({ origin }: Access): MiddlewareHandler<Env> {
  return (c, next) => {
    const host = c.req.header("host") ?? "";
    const isOwnHost = LOOPBACK_HOST.test(host) || (origin && host === new URL(origin).host);
    const sentFrom = c.req.header("origin");
    const isOwnOrigin = sentFrom === undefined || sentFrom === (origin ?? `http://${host}`);
    const isFromOtherSite =
      c.req.header("sec-fetch-site")?.endsWith("-site") && c.req.path.startsWith("/api/");
    if (isOwnHost && isOwnOrigin && !isFromOtherSite) return next();
    return fail(
      "FOREIGN_ORIGIN",
      "This server answers only its own pages, at its own address.",
      "Use the address that it printed when it started, or forward a port to it and use localhost.",
    );
  };
}

export function requireIdentity(access: Access): MiddlewareHandler<Env> {
  return async (c, next) => {
    const token = c.req.header("authorization")?.replace(/^Bearer /i, "") ?? joinHalves(c, access);
    const check = () => identify(access, token, c.req.path);
    c.set("identity", { ...(await check()), reauthenticate: check });
    return next();
  };
}

/** A token ends in 256 random bits, which are 43 characters. */
const COOKIE_CHARACTERS = 22;

/**
 * A browser sends a cookie to every port of a host, so the cookie holds only half of the token.
 * The page keeps the other half in its origin's storage, and sends it with each request.
 */
export function halvesOf(token: string) {
  return { page: token.slice(0, -COOKIE_CHARACTERS), cookie: token.slice(-COOKIE_CHARACTERS) };
}

function joinHalves(c: Context, access: Access): string {
  // An image and an EventSource cannot set a header.
  const page = c.req.header("token-half") ?? c.req.query("token-half");
  const cookie = getCookie(c, cookieName(access));
  return page && cookie ? page + cookie : "";
}

/** Refuses a token that does not hold, or does not cover `path`. */
export async function identify(access: Access, token: string, path: string) {
  const why = token
    ? "That token is wrong, has expired or was revoked."
    : "You are not signed in here.";
  const identity =
    (await access.identify(token)) ?? fail("UNAUTHENTICATED", why, access.howToSignIn);
  identity.admitPath?.(path);
  return identity;
}

export function cookieName({ storeId }: Access): string {
  return `countersign_${storeId}`;
}
