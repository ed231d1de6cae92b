import { shortId } from "../../base/ids.ts";
import { next, paint, plural, table } from "../../base/terminal.ts";
import { command, group } from "../../store/workspace/command.ts";
import { createToken, listTokens, revokeToken } from "./tokens.ts";

export default [
  group("token", "Manage the shared server's tokens"),

  command("token create <actor>", createToken, {
    example: "person:reviewer@example.com",
    print: ({ token, actor, role, expiresAt }) => [
      token,
      paint.faint(
        `It gives ${actor} the ${role} role until ${expiresAt.slice(0, 10)}, and is not shown again.`,
      ),
      next("serve"),
    ],
  }),

  command("token list", listTokens, {
    print: ({ tokens }) => [
      ...table(
        tokens.map(({ id, role, actor, live, revoked, expiresAt }) => [
          shortId(id),
          role,
          live ? `until ${expiresAt.slice(0, 10)}` : paint.faint(revoked ? "revoked" : "expired"),
          actor,
        ]),
      ),
      next("token create <actor>"),
    ],
  }),

  command("token revoke <id>", revokeToken, {
    example: "agent:builder",
    print: ({ revoked }) => [`Revoked ${plural(revoked.length, "token")}.`, next("token list")],
  }),
];
