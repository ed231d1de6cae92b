import { hostname } from "node:os";
import * as z from "zod";
import { fail } from "../base/errors.ts";
import { hashJson } from "../base/hash.ts";
import { shortName } from "../runners/declaration.ts";
import { pinFiles } from "../runners/settings.ts";
import { refusal } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { type ModuleDeclaration, moduleDeclaration } from "./declaration.ts";
import { healthOf, healthOfSources, keepFailure, recordProbe, sourceHealth } from "./health.ts";
import { loadModule, packageModule, resolvePackage } from "./load.ts";
import { type Pulled, pulled, pullSource } from "./pull.ts";
import { parseReply } from "./service.ts";
import {
  chosenNames,
  connectionTo,
  deleteSource,
  failureOf,
  findSource,
  type Source,
  saveSource,
  sourceNamed,
} from "./settings.ts";

const YEAR_SECONDS = 366 * 24 * 60 * 60;

export const addSource = defineOperation({
  name: "source.add",
  summary: "Add a source of evidence on this machine",
  access: "person",
  local: true,
  input: z.object({
    module: shortName,
    place: z.string().min(1).optional().describe("A folder, a repository, a team: see the module"),
    name: shortName.optional().describe("What to call it; by default, the module's name"),
    options: z.record(z.string(), z.string()).default({}),
    record: z.string().min(1).optional().describe("A record that all its events concern"),
    staleAfterSeconds: z
      .number()
      .positive()
      .max(YEAR_SECONDS)
      .optional()
      .describe("How long a pull keeps it fresh"),
    package: z.string().min(1).optional().describe("A package or file that exports the module"),
    command: z.array(z.string().min(1)).min(1).optional().describe("A program that is the module"),
  }),
  output: sourceHealth,
  async run(call, { name, place, options, ...given }) {
    const { workspace, cwd } = call;
    const input = { ...given, ...(await thirdParty(call, given)) };
    const module = await loadModule(input);
    checkOptions(options, module.declaration);
    const setting = (await module.configure?.({ place, options, cwd })) ?? {
      place: place ?? "",
      options,
    };
    const holder = await findSource(workspace, name ?? input.module);
    const copy = holder?.copy ?? hashJson([hostname(), setting.place]).slice(0, 16);
    const source: Source = { ...input, ...setting, copy, name: name ?? input.module };
    if (holder && (holder.module !== source.module || holder.place !== source.place)) {
      fail(
        "KEY_CONFLICT",
        `The source "${source.name}" already reads ${holder.place || holder.module}.`,
        `Give this one a name with --name, or first run \`countersign source remove ${source.name}\`.`,
      );
    }
    await saveSource(workspace, source);
    return healthOf(workspace, source);
  },
});

export const removeSource = defineOperation({
  name: "source.remove",
  summary: "Remove a source from this machine; its evidence stays in the ledger",
  access: "person",
  local: true,
  input: z.object({ name: shortName }),
  output: z.object({ name: z.string() }),
  async run({ workspace }, { name }) {
    await chosenNames(workspace, name);
    await deleteSource(workspace, name);
    return { name };
  },
});

/** Pins where a third party's module lies, and copies its declaration. */
async function thirdParty(call: Call, given: Pick<Source, "module" | "package" | "command">) {
  const declared = (found: unknown) => parseReply("the module", moduleDeclaration, found);
  if (given.package) {
    const file = resolvePackage(given.package, call.cwd);
    return { package: file, declaration: declared(packageModule(file).declaration) };
  }
  if (!given.command) return {};
  const command = pinFiles(given.command, call);
  const { ask } = await import("./process.ts");
  const answer = await ask(command, { ...call, name: given.module }, "source.declare");
  return { command, declaration: declared(answer) };
}

function checkOptions(given: Source["options"], { connectorType, options }: ModuleDeclaration) {
  for (const [option, value] of Object.entries(given)) {
    if (!Object.hasOwn(options, option)) {
      const known = Object.entries(options).map(([name, meaning]) => `\n  ${name}: ${meaning}`);
      fail(
        "INVALID_INPUT",
        `The ${connectorType} module has no option "${option}".`,
        `It takes${known.length > 0 ? `:${known.join("")}` : " none."}`,
      );
    }
    if (option.endsWith("-env") && !/^[A-Z_][A-Z0-9_]*$/.test(value)) {
      fail(
        "INVALID_INPUT",
        `${option} must be the NAME of an environment variable, not its value.`,
        "Nothing was stored. Export the secret under a name such as MY_TOKEN, and give that name.",
      );
    }
  }
}

const oneOrAll = z.object({ name: shortName.optional().describe("By default, every source") });

export const listSources = defineOperation({
  name: "source.list",
  summary: "List the sources, with each one's health and freshness",
  access: "read",
  input: z.object({}),
  output: z.object({ sources: z.array(sourceHealth) }),
  run: async ({ workspace }) => ({ sources: await healthOfSources(workspace) }),
});

export const pullSources = defineOperation({
  name: "source.pull",
  summary: "Record what is new in one source, or in all",
  access: "write",
  input: oneOrAll,
  output: z.object({ created: z.int(), sources: z.array(pulled) }),
  async run(call, { name }) {
    const sources = await forEachSource<Pulled>(call, name, pullSource, { created: 0 });
    return { created: sources.reduce((sum, { created }) => sum + created, 0), sources };
  },
});

const probed = z.object({
  name: z.string(),
  status: z.enum(["passed", "failed"]),
  checkedAt: z.string(),
  found: z.string().nullable().describe("What the probe reached"),
  error: refusal.nullable(),
});
type Probed = z.output<typeof probed>;

export const preflightSources = defineOperation({
  name: "source.preflight",
  summary: "Probe one source, or all, to show that it can be read",
  access: "write",
  input: oneOrAll,
  output: z.object({ sources: z.array(probed) }),
  async run(call, { name }) {
    const blank = { checkedAt: new Date().toISOString(), found: null };
    return { sources: await forEachSource<Probed>(call, name, probe, blank) };
  },
});

async function probe(call: Call, source: Source): Promise<Probed> {
  const { name } = source;
  const checkedAt = new Date().toISOString();
  const { found, error } = await loadModule(source)
    .then((module) => module.preflight(connectionTo(source, call)))
    .then(
      (found) => ({ found, error: null }),
      (thrown: unknown) => ({ found: null, error: failureOf(thrown, source) }),
    );
  call.signal.throwIfAborted();
  if (error) await keepFailure(call.workspace, source, error);
  await recordProbe(call.workspace, source, { at: checkedAt, errorCode: error?.code ?? null });
  return { name, status: error ? "failed" : "passed", checkedAt, found, error };
}

/** `blank` completes the result of a source that could not even be tried. */
async function forEachSource<Result>(
  call: Call,
  chosen: string | undefined,
  work: (call: Call, source: Source) => Promise<Result>,
  blank: Omit<Result, "name" | "status" | "error">,
) {
  const results = [];
  for (const name of await chosenNames(call.workspace, chosen)) {
    if (call.signal.aborted) break;
    const unread = { name, status: "failed" as const, ...blank };
    const failed = (error: unknown) => ({ ...unread, error: failureOf(error) });
    results.push(await sourceNamed(call.workspace, name).then((each) => work(call, each), failed));
  }
  return results;
}
