import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { fail, unless } from "../base/errors.ts";
import { limits, readUpTo } from "../base/limits.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { connectionTo } from "./connection.ts";
import { failureOf } from "./failure.ts";
import { loadModule } from "./load.ts";
import type { Webhook } from "./module.ts";
import type { Source } from "./settings.ts";
import { storeEvents } from "./store.ts";

const HOST = "127.0.0.1";

interface Route {
  source: Source;
  webhook: Webhook;
  secret: string;
}

/** Takes webhooks at `/<source>`. It answers 200 only once their events are durable. */
export async function receiveWebhooks(
  call: Call,
  sources: readonly Source[],
  port: number,
  stored: (source: Source, created: number) => void,
) {
  const routes = await routesOf(call, sources);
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
  return {
    async close(): Promise<void> {
      const closed = once(server.close(), "close");
      // A delivery that is cut off was not acknowledged, and a pull brings its change.
      server.closeAllConnections();
      await closed;
    },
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
