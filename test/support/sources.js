import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished, test, vi } from "vitest";
import { sourceConformanceCases } from "../../src/doors/library/source.ts";
import { sourceEventByEventId } from "../../src/evidence/ingest/read.ts";
import { openTestStore } from "./store.js";

export const SECRET = "webhook-secret-for-tests";
export const signature = (body, secret = SECRET) =>
  createHmac("sha256", secret).update(body).digest("hex");

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

export function testConformance(module, makeSample) {
  for (const { name, run } of sourceConformanceCases(module, makeSample)) test(name, run);
}

/** A store with one source. `events` are those that have a trigger. */
export async function storeWith(input) {
  const store = await openTestStore();
  const { name } = await store.person("source.add", input);
  return {
    ...store,
    pull: async () => (await store.agent("source.pull")).sources[0],
    health: async () => (await store.agent("source.list")).sources[0],
    events: async () => {
      const { triggers } = await store.agent("state.triggers", { limit: 1000 });
      const held = triggers.map(({ eventId }) => sourceEventByEventId(store.workspace, eventId));
      return (await Promise.all(held)).map(({ event }) => event);
    },
    /** Watches until the test ends. With a port, it gives a function that delivers a webhook. */
    async watch(options) {
      const [stop, lines] = [new AbortController(), []];
      const caller = { signal: stop.signal, report: (line) => lines.push(line) };
      const ended = store.agent("source.watch", { name, everySeconds: 3600, ...options }, caller);
      onTestFinished(() => (stop.abort(), ended));
      await Promise.race([
        ended,
        until(() => lines.find((line) => line.startsWith("Watching")).length),
      ]);
      const url = /webhooks go to (\S+)/.exec(lines.join("\n"))?.[1];
      return async (body, headers) => (await fetch(url, { method: "POST", body, headers })).status;
    },
  };
}

/**
 * A service on loopback. `answer` gives `{ status, headers, json }`, and whatever is put in `faults`
 * is answered first.
 */
export async function loopbackService(answer) {
  const service = { faults: [], requests: [] };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, service.origin);
    const seen = { url, headers: request.headers, body: await text(request) };
    const { status = 200, headers, json } = service.faults.shift() ?? answer(seen);
    service.requests.push({ ...seen, status });
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  service.origin = `http://127.0.0.1:${server.address().port}`;
  return service;
}
