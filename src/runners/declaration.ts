import * as z from "zod";
import { isLoopback } from "../base/fetch.ts";
import { hashJson } from "../base/hash.ts";
import { program } from "../base/program.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;
const LONGEST_TIMEOUT_SECONDS = 24 * 60 * 60;

/** Of a runner or a source. It also names a file. */
export const shortName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9._-]{0,63}$/, "must be up to 64 letters, digits, dots, - or _");

const endpoint = z
  .url({ protocol: /^https?$/, error: "must start with http:// or https://", abort: true })
  .refine((text) => {
    const { username, password, search, hash } = new URL(text);
    return !(username || password || search || hash);
  }, "must hold no user, password or query; keys come from the environment");

const common = {
  name: shortName,
  remote: z.boolean().default(false).describe("It passes its input on to another machine"),
  timeoutSeconds: z
    .number()
    .positive()
    .max(LONGEST_TIMEOUT_SECONDS)
    .default(DEFAULT_TIMEOUT_SECONDS),
};

const modelDeclaration = z.strictObject({
  ...common,
  kind: z.enum(["anthropic", "openai-compatible"]),
  model: z.string("name the model").trim().min(1),
  url: endpoint,
  keyVariable: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, "must be the NAME of an environment variable, not the key")
    .optional(),
  maxOutputTokens: z.int().positive().optional(),
});

const programDeclaration = z.strictObject({
  ...common,
  kind: z.enum(["process", "command"]),
  command: z
    .array(z.string().refine((word) => !word.includes("\0"), "must hold no NUL"))
    .refine(([first]) => Boolean(first), "name a program to run"),
});

/** What a person can add. */
export const addedDeclaration = z.discriminatedUnion("kind", [
  modelDeclaration,
  programDeclaration,
]);

export const declaration = z.discriminatedUnion("kind", [
  z.strictObject({ ...common, kind: z.literal("fixture"), version: z.string() }),
  modelDeclaration,
  programDeclaration,
]);

export const runnerKind = z.enum([
  "fixture",
  ...modelDeclaration.shape.kind.options,
  ...programDeclaration.shape.kind.options,
]);

export type Declaration = z.output<typeof declaration>;
export type ModelDeclaration = z.output<typeof modelDeclaration>;
export type ProgramDeclaration = z.output<typeof programDeclaration>;

/** It is built into this program, so its version is the program's. */
export const FIXTURE: Declaration = {
  name: "fixture",
  kind: "fixture",
  version: program.version,
  remote: false,
  timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
};

export function revisionOf(runner: Declaration): string {
  return hashJson(runner);
}

/** Whom its proposals come from. */
export function actorOf({ name }: Declaration): string {
  return `agent:runner/${name}`;
}

/** Whether what this runner is given leaves the machine. */
export function isRemote(runner: Declaration): boolean {
  return runner.remote || ("url" in runner && !isLoopback(new URL(runner.url)));
}
