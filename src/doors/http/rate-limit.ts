import type { MiddlewareHandler } from "hono";
import { RateLimiter } from "limiter";
import { fail } from "../../base/errors.ts";
import type { Env } from "./guards.ts";

/** A bucket for each actor that holds a minute's requests, and refills evenly. */
export function limitRate(perMinute: number): MiddlewareHandler<Env> {
  const limiters = new Map<string, RateLimiter>();
  const rate = { tokensPerInterval: perMinute, interval: "minute" } as const;
  return (c, next) => {
    const { actor } = c.var.identity;
    const limiter = limiters.get(actor) ?? new RateLimiter(rate);
    limiters.set(actor, limiter);
    if (limiter.tokenBucket.tryRemoveTokens(1)) return next();
    const seconds = Math.max(1, Math.ceil(limiter.tokenBucket.getWaitTime(1) / 1000));
    c.header("retry-after", String(seconds));
    const message = `${actor} is over the limit of ${perMinute} requests a minute.`;
    return fail("RATE_LIMITED", message, `Try again in ${seconds} s.`);
  };
}
