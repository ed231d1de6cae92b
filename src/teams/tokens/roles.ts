import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Operation } from "../../store/workspace/workspace.ts";
import { ANSWER_OPERATION } from "../instances/federation/reply.ts";

/** Each may do all that the ones before it may. */
export const role = z.enum(["federation", "reader", "agent", "reviewer"]);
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
