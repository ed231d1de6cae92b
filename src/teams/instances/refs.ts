import * as z from "zod";

/** State System names a thing by its kind, a dot and a name. People type only the name. */

const NAME = "[a-z0-9_.-]+";
const MOST_CHARACTERS = 200;

export function refOf(kind: string) {
  return z
    .string()
    .max(MOST_CHARACTERS)
    .regex(
      new RegExp(`^${kind}\\.${NAME}$`),
      `must be "${kind}." and then lower-case letters, digits, dots, dashes or underscores`,
    );
}

/** Takes the name alone or the whole ref, in any letter case. */
export function refInput(kind: string) {
  return z
    .string()
    .trim()
    .toLowerCase()
    .regex(new RegExp(`^${NAME}$`), "must be letters, digits, dots, dashes or underscores")
    .transform((name) => (name.startsWith(`${kind}.`) ? name : `${kind}.${name}`))
    .pipe(refOf(kind));
}

export const instanceRef = refOf("state_instance");
export const instanceInput = refInput("state_instance");

export function nameIn(ref: string): string {
  return ref.slice(ref.indexOf(".") + 1);
}

export function slugOf(text: string): string {
  const words = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return words.match(/[a-z0-9_]+/g)?.join("-") ?? "";
}

export function gapRef(instance: string, about: string, reason: string): string {
  return `gap.${instance}.${about}.${reason}`;
}
