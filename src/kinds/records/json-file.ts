import { createReadStream } from "node:fs";
import type * as z from "zod";
import { fail } from "../../base/errors.ts";
import { limits } from "../../base/limits.ts";
import { type Located, parseValue, readRecords } from "../../evidence/ingest/records.ts";
import type { Call } from "../../store/workspace/workspace.ts";

/** Every value of a file that holds an object, an array or JSON Lines. `name` is for errors. */
export async function readJsonValues(source: string | Call["body"], name: string) {
  const values: Located[] = [];
  const body = typeof source === "string" ? createReadStream(source) : source;
  for await (const { records, fault } of readRecords(body)) {
    if (fault) {
      const { code, message, hint } = fault.error;
      fail(code, `${name}, line ${fault.line}: ${message}`, hint);
    }
    for (const record of records) values.push(record);
    if (values.length > limits.importedValues)
      fail(
        "LIMIT_EXCEEDED",
        `${name} holds more than the limit of ${limits.importedValues.toLocaleString("en")} values.`,
        "Nothing was stored. Split it into parts.",
      );
  }
  return values.length > 0
    ? values
    : fail("INVALID_INPUT", `${name} holds no JSON object.`, "Name a file that does.");
}

/** The one object of a file. */
export async function readJsonFile<Value>(
  source: string | Call["body"],
  schema: z.ZodType<Value>,
  name = typeof source === "string" ? source : "The input",
): Promise<Value> {
  const [first, second] = await readJsonValues(source, name);
  if (first && !second) return parseLocated(schema, first, name);
  return fail("INVALID_INPUT", `${name} holds more than one value.`, "Give one JSON object.");
}

export function parseLocated<Value>(schema: z.ZodType<Value>, located: Located, name: string) {
  return parseValue(schema, located.value, `${name}, line ${located.line}: `);
}
