import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { startWebhook } from "../../agents/webhook/deliver.ts";
import { fail, hasCode } from "../../base/errors.ts";
import { heldRunsEnded } from "../../runners/start.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import type { Env } from "./guards.ts";

const GRACE_MS = 10_000;
const IDLE_CHECK_MS = 20;

interface Address {
  host: string;
  /** The first that is free is taken. 0 is any. */
  ports: number[];
}

/** Serves an app, with the work that goes on beside it. `closing` ends the app's streams and waits. */
export async function listen(
  workspace: Workspace,
  { host, ports }: Address,
  build: (closing: AbortSignal) => Pick<Hono<Env>, "fetch">,
) {
  const closing = new AbortController();
  const server = createServer(getRequestListener(build(closing.signal).fetch));
  let answering = 0;
  server.on("request", (_, response) => {
    answering++;
    response.once("close", () => answering--);
  });

  for (const port of ports) {
    if (server.listening) break;
    await once(server.listen(port, host), "listening").catch((error: unknown) => {
      if (!hasCode(error, "EADDRINUSE", "EACCES", "EADDRNOTAVAIL", "ENOTFOUND")) throw error;
    });
  }
  if (!server.listening) {
    fail(
      "PORT_IN_USE",
      `Port ${ports.join()} of ${host} is taken, or not allowed.`,
      "Name another, or use --port 0 for any free one.",
    );
  }
  const stopWebhook = startWebhook(workspace);

  return {
    port: (server.address() as AddressInfo).port,
    /** Takes no more connections, and lets the requests under way finish. */
    close: async (): Promise<void> => {
      const closed = once(server.close(), "close");
      closing.abort();
      const deadline = performance.now() + GRACE_MS;
      while (answering > 0 && performance.now() < deadline) await sleep(IDLE_CHECK_MS);
      server.closeAllConnections();
      await Promise.all([closed, heldRunsEnded(workspace), stopWebhook()]);
    },
  };
}
