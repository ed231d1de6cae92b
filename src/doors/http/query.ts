import * as z from "zod";

/** A query string is all text; the operation's schema says which fields mean something else. */
export function inputFromQuery(schema: z.ZodObject, query: Record<string, string[]>) {
  const entries = Object.entries(query).map(([name, values]) => [
    name,
    typed(schema.shape[name], values),
  ]);
  return Object.fromEntries(entries);
}

function typed(field: z.core.$ZodType | undefined, values: string[]): unknown {
  if (field instanceof z.ZodOptional || field instanceof z.ZodDefault)
    return typed(field.unwrap(), values);
  if (field instanceof z.ZodArray) return values.map((value) => typed(field.element, [value]));
  const value = values.at(-1);
  if (field instanceof z.ZodNumber) return Number(value);
  if (field instanceof z.ZodBoolean) return z.stringbool().safeParse(value).data ?? value;
  return value;
}
