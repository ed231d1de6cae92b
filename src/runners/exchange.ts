import type * as z from "zod";
import { CountersignError, fail, messageOf } from "../base/errors.ts";
import { requireJson, stringsIn } from "../base/json.ts";
import { formatBytes, limits } from "../base/limits.ts";
import type { Declaration } from "./declaration.ts";
import type { usage } from "./events.ts";
import type { RunRequest } from "./request.ts";

/** One request to a runner. Its output accumulates in `reply`, so a failure loses none of it. */
export interface Exchange<Request = RunRequest> {
  request: Request;
  signal: AbortSignal;
  progress: (line: string) => void;
  reply: Reply;
}

export interface Reply {
  /** Meant to be JSON, and not yet trusted to be. */
  text: string;
  usage?: z.output<typeof usage>;
  /** What a process runner calls its own version. */
  build?: string;
}

export function tooLong() {
  return new CountersignError(
    "LIMIT_EXCEEDED",
    `The runner wrote more than the limit of ${formatBytes(limits.inputBytes)}, and was stopped.`,
    "Nothing was proposed. Give it less to do.",
  );
}

const FENCE = /^```(?:json)?[ \t]*\r?$/im;
const FAULTS_SHOWN = 5;

/** Takes JSON alone, or in a Markdown fence as chat models write it. */
export function parseOutput<Output>(schema: z.ZodType<Output>, text: string, conceal: Conceal) {
  const [, fenced] = text.split(FENCE, 2);
  let value: unknown;
  try {
    // Escapes can hide a key from a search of the raw text.
    value = JSON.parse((fenced ?? text).trim(), (_, item: unknown) =>
      typeof item === "string" ? conceal(item) : item,
    );
    requireJson(value);
  } catch (error) {
    invalid(text.trim() ? `is not usable JSON: ${messageOf(error)}` : "is empty.");
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, FAULTS_SHOWN)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  return invalid(`does not fit its schema: ${faults.join("; ")}`);
}

function invalid(cause: string): never {
  return fail(
    "INVALID_OUTPUT",
    `The runner's answer ${cause}`,
    "The answer is kept, and nothing was proposed. Run it again, or try another runner.",
  );
}

const KEY_NAME = /(KEY|TOKEN|SECRET|PASSWORD)$/i;
/** Shorter values are words, such as the placeholder "ollama" or PARTITION_KEY=customer. */
const SHORTEST = { own: 8, inherited: 12 };

/** The keys that this runner could repeat: its own, and those that a program inherits. */
export function keysAround(runner: Declaration): { name: string; key: string }[] {
  const own = "keyVariable" in runner ? runner.keyVariable : undefined;
  return Object.entries(process.env)
    .filter(([name]) => name === own || KEY_NAME.test(name))
    .map(([name, value = ""]) => ({ name, key: value.trim() }))
    .filter(({ name, key }) => key.length >= (name === own ? SHORTEST.own : SHORTEST.inherited))
    .sort((a, b) => b.key.length - a.key.length);
}

export type Conceal = (text: string) => string;

/** A value that the input holds anyway is left alone, or an edit of that text would lose it. */
export function concealer(runner: Declaration, input: unknown): Conceal {
  const given = [...stringsIn(input)].map(([, text]) => text);
  const keys = keysAround(runner).filter(({ key }) => !given.some((text) => text.includes(key)));
  const spellings = keys.flatMap(({ name, key }) => {
    const inJson = JSON.stringify(key).slice(1, -1);
    const forms = [key, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(key)];
    return [...new Set(forms)].map((form) => ({ form, mark: `[${name}]` }));
  });
  return (text) => spellings.reduce((rest, { form, mark }) => rest.replaceAll(form, mark), text);
}
