import { once } from "node:events";
import { Option } from "@commander-js/extra-typings";
import { shortId } from "../../../base/ids.ts";
import { role } from "../../../teams/tokens/roles.ts";
import { createToken, listTokens, revokeToken } from "../../../teams/tokens/token-operations.ts";
import { command, type Declare, wholeNumber } from "../command.ts";
import { next, paint, plural, table } from "../terminal.ts";

export default ((program, session) => {
  command(
    program,
    "serve",
    "Serve a team, behind its TLS proxy",
    "serve --origin https://review.example.com",
  )
    .option("--host <address>", "listen on this address", "127.0.0.1")
    .option("--port <n>", "listen on this port; 0 picks a free one", wholeNumber, 4780)
    .option("--origin <url>", "the address at which the proxy serves it")
    .option("--rate <n>", "requests a minute for each actor", wholeNumber, 6_000)
    .action(async ({ rate, ...address }) => {
      const stopped = once(session.untilStopped(), "abort");
      const { startSharedServer } = await import("../../http/shared-server.ts");
      const { workspace } = await session.caller();
      const serving = {
        ...address,
        requestsPerMinute: Math.max(rate, 1),
        log: (line: string) => session.note(line),
      };
      const { close, ...served } = await startSharedServer(workspace, serving);
      session.print(served, ({ url, port }) => [`Serving ${paint.accent(url)} from port ${port}.`]);
      await stopped.then(close);
    });

  const token = command(program, "token", "Manage the shared server's tokens", "token list");

  command(token, "create <actor>", createToken.summary, "token create person:reviewer@example.com")
    .addOption(
      new Option("--role <role>", "by default, the most that the actor can have").choices(
        role.options,
      ),
    )
    .option("--days <n>", "how long it lasts; 90 by default", wholeNumber)
    .action(async (actor, options) => {
      session.print(await session.run(createToken, { ...options, actor }), (made) => [
        made.token,
        paint.faint(
          `It gives ${made.actor} the ${made.role} role until ${made.expiresAt.slice(0, 10)}, and is not shown again.`,
        ),
        next("serve"),
      ]);
    });

  command(token, "list", listTokens.summary, "token list").action(async () => {
    session.print(await session.run(listTokens, {}), ({ tokens }) => [
      ...table(
        tokens.map(({ id, role, actor, live, revoked, expiresAt }) => [
          shortId(id),
          role,
          live ? `until ${expiresAt.slice(0, 10)}` : paint.faint(revoked ? "revoked" : "expired"),
          actor,
        ]),
      ),
      next("token create <actor>"),
    ]);
  });

  command(token, "revoke <id>", revokeToken.summary, "token revoke agent:builder").action(
    async (id) => {
      session.print(await session.run(revokeToken, { id }), ({ revoked }) => [
        `Revoked ${plural(revoked.length, "token")}.`,
        next("token list"),
      ]);
    },
  );
}) satisfies Declare;
