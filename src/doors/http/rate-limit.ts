import type { MiddlewareHandler } from "hono";
import { fail } from "../../base/errors.ts";
import type { Env } from "./guards.ts";

const MINUTE_MS = 60_000;

/** A bucket for each actor that holds a minute's requests, and refills evenly. */
export function limitRate(perMinute: number): MiddlewareHandler<Env> {
  const buckets = new Map<string, { left: number; at: number }>();
  return (c, next) => {
    const { actor } = c.var.identity;
    const at = performance.now();
    const last = buckets.get(actor) ?? { left: perMinute, at };
    const left = Math.min(perMinute, last.left + ((at - last.at) * perMinute) / MINUTE_MS);
    if (left < 1) {
      const seconds = Math.ceil(((1 - left) * 60) / perMinute);
      c.header("retry-after", String(seconds));
      fail(
        "RATE_LIMITED",
        `${actor} is over the limit of ${perMinute} requests a minute.`,
        `Try again in ${seconds} s.`,
      );
    }
    buckets.set(actor, { left: left - 1, at });
    return next();
  };
}
