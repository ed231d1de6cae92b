import { readFileSync } from "node:fs";
import * as z from "zod";

/** GitHub's OpenAPI description, as far as `scripts/github-api.js` copies it. */
const { operations, refs } = JSON.parse(
  readFileSync(new URL("../fixtures/github-api.json", import.meta.url), "utf8"),
);

const SAMPLES = {
  email: "someone@example.com",
  uri: "https://example.com/",
  "date-time": "2026-01-01T00:00:00Z",
};

function resolved(node) {
  if (Array.isArray(node)) return node.map(resolved);
  if (typeof node !== "object" || node === null) return node;
  if (node.$ref) return resolved(refs[node.$ref]);
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, resolved(value)]));
}

const described = operations.map(resolved);
const jsonOf = (part) => part?.content?.["application/json"].schema;
const parsers = new Map();

function check(schema, value) {
  if (!parsers.has(schema))
    parsers.set(schema, z.fromJSONSchema(schema, { defaultTarget: "openapi-3.0" }));
  parsers.get(schema).parse(value);
  requireKnownFields(schema, value);
}

/** The description allows any further field, which would let a misspelt one pass. */
function requireKnownFields(schema, value) {
  if (schema.items) for (const item of value ?? []) requireKnownFields(schema.items, item);
  for (const [name, field] of Object.entries((schema.properties && value) ?? {})) {
    if (!schema.properties[name]) throw new Error(`GitHub has no field ${name} there.`);
    if (field !== undefined) requireKnownFields(schema.properties[name], field);
  }
}

/** `given`, with a sample for each required field that it leaves out. */
function filled(described, given) {
  const schema = described.oneOf?.at(-1) ?? described;
  if (given === null) return null;
  if (schema.type === "array") return (given ?? []).map((item) => filled(schema.items, item));
  if (schema.type !== "object") {
    const samples = { string: SAMPLES[schema.format] ?? "sample", boolean: false };
    return given ?? schema.enum?.[0] ?? samples[schema.type] ?? 1;
  }
  const names = [...(schema.required ?? []), ...Object.keys(given ?? {})];
  return Object.fromEntries(
    names.map((name) => [name, filled(schema.properties?.[name] ?? {}, given?.[name])]),
  );
}

/** Throws unless the request is as described. `answer` completes a body, and checks it likewise. */
export function checkRequest(method, url, body) {
  for (const operation of described.filter((each) => each.method === method.toLowerCase())) {
    const pattern = operation.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
    const match = new RegExp(`^/api/v3${pattern}$`).exec(url.pathname);
    if (!match) continue;
    for (const name of url.searchParams.keys()) {
      if (!operation.parameters.some((each) => each.in === "query" && each.name === name))
        throw new Error(`${operation.path} has no parameter ${name}.`);
    }
    if (body || operation.requestBody?.required) check(jsonOf(operation.requestBody), body);
    const answer = (status, given) => {
      const schema = jsonOf(operation.responses[status]);
      const json = filled(schema, given);
      check(schema, json);
      return json;
    };
    return { name: operation.operationId, parameters: match.groups, answer };
  }
  throw new Error(`GitHub has no ${method} ${url.pathname}.`);
}
