import { once } from "node:events";
import * as z from "zod";
import { paint } from "../../../base/terminal.ts";
import { customCommand, optional } from "../../../store/workspace/command.ts";

const serving = z.object({
  host: z.string().default("127.0.0.1").describe("Listen on this address"),
  port: z.int().default(4780).describe("Listen on this port; 0 picks a free one"),
  origin: optional.string("The address at which the proxy serves it"),
  rate: z.int().default(6_000).describe("Requests a minute for each actor"),
});

export default [
  customCommand("serve", "Serve a team, behind its TLS proxy", {
    example: "--origin https://review.example.com",
    fields: serving.shape,
    async run(session, given) {
      const { rate, ...address } = serving.parse(given);
      const stopped = once(session.untilStopped(), "abort");
      const { startSharedServer } = await import("../../http/shared-server.ts");
      const { close, ...served } = await startSharedServer((await session.caller()).workspace, {
        ...address,
        requestsPerMinute: Math.max(rate, 1),
        log: (line) => session.note(line),
      });
      session.onClose(() => stopped.then(close));
      return served;
    },
    print: ({ url, port }) => [`Serving ${paint.accent(url)} from port ${port}.`],
  }),
];
