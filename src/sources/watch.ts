import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import * as z from "zod";
import { fail, unless } from "../base/errors.ts";
import { limits, readUpTo } from "../base/limits.ts";
import { shortName } from "../runners/declaration.ts";
import { pause } from "../runners/lease.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { loadModule } from "./load.ts";
import type { Webhook } from "./module.ts";
import { pullSource } from "./pull.ts";
import {
  chosenNames,
  connectionTo,
  failureOf,
  findSource,
  type Source,
  sourceNamed,
} from "./settings.ts";
import { storeEvents } from "./store.ts";

const LONGEST_BACKOFF_MS = 30 * 60_000;
/** One save or checkout causes many notifications in a row. */
const SETTLE_MS = 200;

type Stored = (source: Source, created: number) => void;

export const watchSources = defineOperation({
  name: "source.watch",
  summary: "Keep pulling one source, or all, and take their webhooks, until stopped",
  access: "write",
  local: true,
  input: z.object({
    name: shortName.optional(),
    everySeconds: z.number().positive().max(86_400).default(60).describe("How often to pull"),
    port: z.int().min(0).max(65_535).optional().describe("Where on loopback webhooks are taken"),
  }),
  output: z.object({ created: z.int() }),
  async run(given, { name, everySeconds, port }) {
    const names = await chosenNames(given.workspace, name);
    if (names.length === 0) {
      fail("NOT_FOUND", "There are no sources to watch.", "Add one with `countersign source add`.");
    }
    const sources = await Promise.all(names.map((each) => sourceNamed(given.workspace, each)));
    let total = 0;
    const stored: Stored = (source, created) => {
      total += created;
      if (created > 0) given.report(`${source.name}: ${created.toLocaleString("en")} new`);
    };
    const close = port !== undefined && (await receiveWebhooks(given, sources, port, stored));
    given.report(`Watching ${names.join(", ")}. Ctrl-C stops it.`);
    await Promise.all(sources.map((source) => follow(given, source, everySeconds * 1000, stored)));
    if (close) await close();
    return { created: total };
  },
});

/** Pulls at once, then on each notice of a change, and at the latest after `everyMs`. */
async function follow(given: Call, source: Source, everyMs: number, stored: Stored) {
  const done = new AbortController();
  const call = { ...given, signal: AbortSignal.any([given.signal, done.signal]) };
  const tell = (error: unknown) =>
    call.report(`${source.name}: ${failureOf(error, source).message}`);
  let notice = new AbortController();
  const watching = loadModule(source)
    .then((module) => module.watch?.(connectionTo(source, call), () => notice.abort()))
    .catch(tell);

  for (let failures = 0; !call.signal.aborted; ) {
    notice = new AbortController();
    try {
      const current = await findSource(call.workspace, source.name);
      if (!current) break;
      const { created, error } = await pullSource(call, current);
      stored(source, created);
      if (error) call.report(`${source.name}: ${error.code}: ${error.message} ${error.hint}`);
      failures = error ? failures + 1 : 0;
    } catch (error) {
      tell(error);
      failures++;
    }
    call.workspace.db.release();
    const backoff = Math.min(everyMs * 2 ** failures, LONGEST_BACKOFF_MS);
    await pause(Math.max(everyMs, backoff), AbortSignal.any([call.signal, notice.signal]));
    if (notice.signal.aborted) await pause(SETTLE_MS, call.signal);
  }
  done.abort();
  await watching;
}

const HOST = "127.0.0.1";

interface Route {
  source: Source;
  webhook: Webhook;
  secret: string;
}

/** Takes webhooks at `/<source>`. It answers 200 only once their events are durable. */
async function receiveWebhooks(call: Call, sources: Source[], port: number, stored: Stored) {
  const routes = await routesOf(call, sources);
  const { createServer } = await import("node:http");
  const server = createServer(async (request, response) => {
    const route = request.method === "POST" && routes.get(request.url ?? "");
    const status = route ? await answer(route, request).catch(refused(route, 500)) : 404;
    response.writeHead(status, { connection: "close" }).end();
  });

  const refused =
    ({ source }: Route, status: number) =>
    (cause: unknown) => {
      call.report(`${source.name}: a webhook was refused: ${failureOf(cause, source).message}`);
      return status;
    };

  async function answer(route: Route, request: IncomingMessage): Promise<number> {
    const { source, webhook, secret } = route;
    const body = await bodyOf(request);
    if (!body) return refused(route, 413)("it is too large");
    const headers = new Headers(
      Object.entries(request.headers).map(([name, value]) => [name, String(value)]),
    );
    if (!webhook.verify({ headers, body }, secret)) {
      return refused(route, 401)("its signature is missing or wrong");
    }
    const events = await Promise.resolve()
      .then(() => webhook.eventsOf({ headers, body }, connectionTo(source, call)))
      .catch(refused(route, 400));
    if (typeof events === "number") return events;
    stored(source, await storeEvents(call.workspace, source, events));
    return 200;
  }

  await once(server.listen(port, HOST), "listening").catch(() =>
    fail("PORT_IN_USE", `Port ${port} is taken, or not allowed.`, "Name another with --port."),
  );
  const origin = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  for (const [path, { source }] of routes)
    call.report(`${source.name}: webhooks go to ${origin}${path}`);
  return async function close(): Promise<void> {
    const closed = once(server.close(), "close");
    // A delivery that is cut off was not acknowledged, and a pull brings its change.
    server.closeAllConnections();
    await closed;
  };
}

async function routesOf({ report }: Call, sources: readonly Source[]) {
  const routes = new Map<string, Route>();
  for (const source of sources) {
    const { webhook } = await loadModule(source);
    const variable = source.options["secret-env"] ?? "secret-env";
    const secret = process.env[variable]?.trim();
    if (webhook && secret) routes.set(`/${source.name}`, { source, webhook, secret });
    else if (webhook) report(`${source.name}: ${variable} is not set, so it takes no webhooks.`);
  }
  if (routes.size > 0) return routes;
  return fail(
    "TOKEN_MISSING",
    "No source takes webhooks and has its secret set.",
    "Put the webhook's secret in the source's variable, or leave out --port to poll only.",
  );
}

/** Nothing, past the limit. */
async function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  if (Number(request.headers["content-length"]) > limits.inputBytes) return undefined;
  return unless(["LIMIT_EXCEEDED"], readUpTo(request, "the webhook", limits.inputBytes));
}
