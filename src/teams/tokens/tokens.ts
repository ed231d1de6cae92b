import { randomBytes } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { idInput } from "../../store/workspace/fields.ts";
import {
  homePath,
  readAllSettings,
  readSettings,
  writeSettings,
} from "../../store/workspace/home.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { type Place, storeIdOf } from "../../store/workspace/place.ts";
import type { Operation } from "../../store/workspace/workspace.ts";
import { parseActor } from "../../trust/identity.ts";
import { ANSWER_OPERATION } from "../instances/federation/reply.ts";

/** Each may do all that the ones before it may. */
const role = z.enum(["federation", "reader", "agent", "reviewer"]);
export type Role = z.output<typeof role>;

const ROLE_FOR = { read: "reader", write: "agent", person: "reviewer" } as const;

export function requireRole(held: Role, operation: Operation): void {
  const needed = operation.role ?? ROLE_FOR[operation.access];
  if (role.options.indexOf(held) >= role.options.indexOf(needed)) return;
  fail(
    operation.access === "person" ? "PERSON_REQUIRED" : "FORBIDDEN",
    `${operation.name} needs the ${needed} role, and this token has the ${held} role.`,
    "Ask someone who has it, or ask the server's operator for another token.",
  );
}

/** Content, changes and MCP are no operations, so a federation token is held to its one path. */
export function requirePath(held: Role, path: string): void {
  if (held !== "federation" || path === `/api/${ANSWER_OPERATION}`) return;
  fail(
    "FORBIDDEN",
    `A federation token can call only ${ANSWER_OPERATION}.`,
    "Use it through `countersign federation ask`.",
  );
}

/** What a token lets its holder be. The id is the token's hash; the token itself is kept nowhere. */
const grant = z.object({
  id: z.string(),
  actor: z.string(),
  role,
  expiresAt: z.iso.datetime({ offset: true }),
  revoked: z.boolean(),
});
export type Grant = z.output<typeof grant>;

const folderOf = (place: Place) => homePath("tokens", storeIdOf(place));
const fileOf = (place: Place, id: string) => join(folderOf(place), `${id}.json`);

async function issueToken(place: Place, terms: Omit<Grant, "id" | "revoked">) {
  const token = `countersign_${randomBytes(32).toString("base64url")}`;
  const issued = { id: sha256(token), ...terms, revoked: false };
  await saveGrant(place, issued);
  return { token, ...issued };
}

/** Read anew for each request, so that a revocation holds at once. */
export function grantFor(place: Place, token: string): Promise<Grant | undefined> {
  return liveGrant(place, sha256(token));
}

export async function liveGrant(place: Place, id: string): Promise<Grant | undefined> {
  const found = await readSettings(fileOf(place, id), grant);
  return found && isLive(found) ? found : undefined;
}

export const allGrants = (place: Place) => readAllSettings(folderOf(place), grant);

function saveGrant(place: Place, saved: Grant): Promise<void> {
  return writeSettings(fileOf(place, saved.id), saved);
}

export function isLive({ revoked, expiresAt }: Grant): boolean {
  return !revoked && Date.now() < Date.parse(expiresAt);
}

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
