import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Operation } from "../../store/workspace/operation.ts";
import { ANSWER_OPERATION } from "../instances/federation/reply.ts";

/** Each may do all that the ones before it may. */
export const role = z.enum(["federation", "reader", "agent", "reviewer"]);
export type Role = z.output<typeof role>;

/** An agent may do these on its own machine. On a server they spend what is not its own. */
export const REVIEWERS_ONLY = ["doc.run", "state.review", "run.cancel", "rebuild"];

export function requireRole(held: Role, operation: Operation): void {
  const needed = neededFor(operation);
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

function neededFor({ name, access }: Operation): Role {
  if (access === "read") return name === ANSWER_OPERATION ? "federation" : "reader";
  return access === "write" && !REVIEWERS_ONLY.includes(name) ? "agent" : "reviewer";
}
