import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { parseActor } from "../../trust/identity.ts";
import { type Role, role } from "./roles.ts";
import { allGrants, grant, isLive, issueToken, saveGrant } from "./tokens.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

export const createToken = defineOperation({
  name: "token.create",
  summary: "Make a token for one actor of the shared server; it is shown once",
  access: "person",
  local: true,
  input: z.object({
    actor: z.string(),
    role: role.optional().describe("By default, reviewer for a person and agent for an agent"),
    days: z.number().positive().max(3_650).default(90).describe("How long it lasts"),
  }),
  output: grant.extend({ token: z.string() }),
  async run({ workspace }, input) {
    const actor = parseActor(input.actor);
    // An instance asks as the agent that bears its name.
    const roles: [Role, ...Role[]] = isPerson(actor)
      ? ["reviewer", "reader"]
      : ["agent", "reader", "federation"];
    const chosen = input.role ?? roles[0];
    if (!roles.includes(chosen))
      fail(
        "INVALID_INPUT",
        `${actor} cannot have the ${chosen} role.`,
        `Choose from: ${roles.join(", ")}.`,
      );
    const expiresAt = new Date(Date.now() + input.days * DAY_MS).toISOString();
    return issueToken(workspace.place, { actor, role: chosen, expiresAt });
  },
});

export const listTokens = defineOperation({
  name: "token.list",
  summary: "List the shared server's tokens",
  access: "read",
  local: true,
  input: z.object({}),
  output: z.object({ tokens: z.array(grant.extend({ live: z.boolean() })) }),
  async run({ workspace }) {
    return {
      tokens: (await allGrants(workspace.place)).map((each) => ({ ...each, live: isLive(each) })),
    };
  },
});

export const revokeToken = defineOperation({
  name: "token.revoke",
  summary: "Revoke one token, or all of an actor's",
  access: "person",
  local: true,
  input: z.object({ id: idInput.describe("A token's id, or an actor") }),
  output: z.object({ revoked: z.array(grant) }),
  async run({ workspace: { place } }, { id }) {
    const named = (await allGrants(place)).filter(
      (each) => each.actor === id || each.id.startsWith(id.toLowerCase()),
    );
    if (named.length === 0)
      fail(
        "NOT_FOUND",
        `No token has the id or actor "${id}".`,
        "`countersign token list` shows them.",
      );
    if (named.length > 1 && named[0]?.actor !== id)
      fail("INVALID_INPUT", `"${id}" starts more than one id.`, "Type more of the id.");
    const revoked = named.map((each) => ({ ...each, revoked: true }));
    for (const each of revoked) await saveGrant(place, each);
    return { revoked };
  },
});
