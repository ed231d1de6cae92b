import * as z from "zod";
import { memoizeUpTo } from "../../base/memoize.ts";
import { parseInput } from "../../store/workspace/input.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const schemaOf = memoizeUpTo(100, (input: z.ZodObject) => z.toJSONSchema(input, { io: "input" }));

/** Reads what a model sent. A value of the wrong type is taken wherever its meaning is plain. */
export function parseArguments<Input extends z.ZodObject>(input: Input, given: object) {
  const { properties = {} } = schemaOf(input);
  const fields = Object.entries(given)
    // Some models fill every optional field, with null or an empty text.
    .filter(([, value]) => value !== null && value !== "")
    .map(([name, value]) => [name, asDeclared((properties[name] ?? {}) as Schema, value)]);
  return parseInput(input, Object.fromEntries(fields));
}

/** A value that cannot be converted stays as it is, for the schema to refuse. */
function asDeclared(schema: Schema, value: unknown): unknown {
  if (schema.type === "array") {
    const list = typeof value === "string" ? fromJson(value) : value;
    const items = Array.isArray(list) ? list : [value];
    return items.map((item) => asDeclared((schema.items ?? {}) as Schema, item));
  }
  if (Array.isArray(value) && value.length === 1) return asDeclared(schema, value[0]);
  if (typeof value !== "string") {
    const isText = schema.type === "string" && typeof value === "number";
    return isText || schema.contentMediaType === "application/json" ? JSON.stringify(value) : value;
  }
  if (schema.type === "string" || schema.type === undefined) return value;
  return fromJson(schema.type === "boolean" ? value.toLowerCase() : value) ?? value;
}

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
