import * as z from "zod";
import { operations } from "../operations/registry.ts";

/** Those that take paths or commands of the server's machine have no route. */
export const offered = operations.filter(({ local }) => !local);

const signedIn = z.object({
  actor: z.string(),
  storeId: z.string(),
  name: z.string(),
  refused: z
    .record(z.string(), z.string())
    .describe("Why this caller may not make a write, by operation"),
  hasLocalPasskey: z.boolean().describe("They have one that works only at localhost"),
});
export type SignedIn = z.output<typeof signedIn>;

const requestOutcome = z.object({ recorded: z.boolean(), eventId: z.string().optional() });
export type RequestOutcome = z.output<typeof requestOutcome>;

/** What a command in the terminal asks the person to sign. */
export interface TouchRequest {
  command: string;
  acts: string[];
  options: object;
}

const change = z.object({ position: z.int() });
export type Change = z.output<typeof change>;

const health = z.object({ ok: z.boolean(), code: z.string().optional() });
export type Health = z.output<typeof health>;

/** A route that is no operation's. */
export interface Route {
  method?: "post";
  path: string;
  summary: string;
  /** Optional fields of the query. */
  query?: string[];
  gives: string;
  schema?: z.ZodType;
}

const JSON_TYPE = "application/json";

export const ownRoutes: Route[] = [
  {
    path: "/api/session",
    summary: "Who is signed in, and to which store",
    gives: JSON_TYPE,
    schema: signedIn,
  },
  {
    path: "/api/changes",
    summary: "A `change` event now, and whenever the log grows",
    gives: "text/event-stream",
    schema: change,
  },
  {
    path: "/api/requests/{id}",
    summary: "Whether the request with this id was recorded",
    gives: JSON_TYPE,
    schema: requestOutcome,
  },
  {
    method: "post",
    path: "/api/requests/{id}/touch",
    summary: "Takes a passkey's `credential` to a write that answered 202, and gives its result",
    gives: JSON_TYPE,
  },
  {
    path: "/api/content/{ref}",
    summary: "The bytes of one content, as the image `type` if one is named",
    query: ["type"],
    gives: "application/octet-stream",
  },
  { path: "/api/openapi.json", summary: "This API, in OpenAPI 3.1", gives: JSON_TYPE },
];

export const sharedServerRoutes: Route[] = [
  {
    path: "/health",
    summary: "Whether a shared server can read its store; it needs no token",
    gives: JSON_TYPE,
    schema: health,
  },
  { method: "post", path: "/mcp", summary: "MCP, on a shared server", gives: "text/event-stream" },
];
