import { closest, distance } from "fastest-levenshtein";
import * as z from "zod";
import { fail } from "../../base/errors.ts";

/** Makes a field that `Shape` lacks a type error, also where it comes from a spread. */
export type Exactly<Shape, Given> = Given & Record<Exclude<keyof Given, keyof Shape>, never>;

/** A misspelt field is refused, since dropping it can widen a request: `erase` with no `field`. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
): z.output<Schema> {
  refuseUnknownWithin(schema, given, "");
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  return fail(
    "INVALID_INPUT",
    faults.slice(0, 5).join("; "),
    "Nothing was stored. Correct it and try again.",
  );
}

export function refuseUnknownFields(known: string[], given: object, prefix = ""): void {
  const [unknown] =
    Object.entries(given).find(([name, value]) => value !== undefined && !known.includes(name)) ??
    [];
  if (unknown === undefined) return;
  const name = unknown.slice(0, 100);
  const near = closest(name, known);
  const isNear = near && distance(name, near) <= Math.max(2, near.length / 3);
  fail(
    "INVALID_INPUT",
    `There is no field "${prefix}${name}".${isNear ? ` Did you mean "${prefix}${near}"?` : ""}`,
    `Nothing was stored. ${known.length > 0 ? `The fields are ${known.join(", ")}.` : "It takes none."}`,
  );
}

/** A shape that others own, and so may extend, is declared with `z.looseObject`. */
function refuseUnknownWithin(schema: z.core.$ZodType, given: unknown, prefix: string): void {
  if (typeof given !== "object" || given === null) return;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ("innerType" in def) return refuseUnknownWithin(def.innerType, given, prefix);
  if (def.type === "pipe") return refuseUnknownWithin(def.in, given, prefix);
  if (def.type === "union") {
    const fits = (option: z.core.$ZodType) =>
      "discriminator" in def && typeof def.discriminator === "string"
        ? option._zod.propValues?.[def.discriminator]?.has(Reflect.get(given, def.discriminator))
        : z.safeParse(option, given).success;
    const option = def.options.find(fits);
    return option && refuseUnknownWithin(option, given, prefix);
  }

  const within = (schemaOf: (name: string) => z.core.$ZodType | undefined) => {
    for (const [name, value] of Object.entries(given)) {
      const inner = schemaOf(name);
      if (inner) refuseUnknownWithin(inner, value, `${prefix}${name}.`);
    }
  };
  if (def.type === "array" && Array.isArray(given)) within(() => def.element);
  if (def.type === "record") within(() => def.valueType);
  if (def.type === "object" && !Array.isArray(given)) {
    const isOpen = def.catchall && def.catchall._zod.def.type !== "never";
    if (!isOpen) refuseUnknownFields(Object.keys(def.shape), given, prefix);
    within((name) => (Object.hasOwn(def.shape, name) ? def.shape[name] : undefined));
  }
}
