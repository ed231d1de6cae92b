import * as z from "zod";
import { program } from "../../base/program.ts";
import type { Operation } from "../../store/workspace/workspace.ts";
import { offered, ownRoutes, type Route } from "./routes.ts";

const refusal = z.object({
  error: z.object({ code: z.string(), message: z.string(), hint: z.string() }),
});
const text = { type: "string" };

/** `extra` are the routes that only this server has. */
export function openApi(extra: readonly Route[] = []) {
  return {
    openapi: "3.1.0",
    info: { title: "Countersign", version: program.version },
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths: Object.fromEntries([
      ...offered.map((operation) => [`/api/${operation.name}`, pathOf(operation)]),
      ...[...ownRoutes, ...extra].map((route) => [route.path, pathOfRoute(route)]),
    ]),
  };
}

function pathOf({ name, summary, access, streams, input, output }: Operation) {
  const common = {
    operationId: name,
    summary,
    responses: {
      200: { description: "The result", ...json(output, "output") },
      default: { description: "A refusal or failure", ...json(refusal, "output") },
    },
  };
  if (access !== "read" && !streams) {
    const parameters = [{ name: "Idempotency-Key", in: "header", required: true, schema: text }];
    return {
      post: { ...common, parameters, requestBody: { required: true, ...json(input, "input") } },
    };
  }
  const { properties = {}, required = [] } = schemaOf(input, "input");
  const parameters = Object.entries(properties).map(([field, schema]) => ({
    name: field,
    in: "query",
    required: required.includes(field),
    schema,
  }));
  if (!streams) return { get: { ...common, parameters } };
  const content = Object.fromEntries(streams.map((mediaType) => [mediaType, {}]));
  return { post: { ...common, parameters, requestBody: { required: true, content } } };
}

function pathOfRoute({ method, path, summary, query = [], gives, schema }: Route) {
  const inPath = path.match(/(?<=\{)\w+/g) ?? [];
  const parameters = [
    ...inPath.map((name) => ({ name, in: "path", required: true, schema: text })),
    ...query.map((name) => ({ name, in: "query", required: false, schema: text })),
  ];
  const content = { [gives]: { schema: schema && schemaOf(schema, "output") } };
  return {
    [method ?? "get"]: {
      summary,
      parameters,
      responses: { 200: { description: summary, content } },
    },
  };
}

function json(schema: z.ZodType, io: "input" | "output") {
  return { content: { "application/json": { schema: schemaOf(schema, io) } } };
}

function schemaOf(schema: z.ZodType, io: "input" | "output") {
  return z.toJSONSchema(schema, { io, unrepresentable: "any" });
}
