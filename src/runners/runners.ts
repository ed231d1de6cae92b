import * as z from "zod";
import { fail, messageOf } from "../base/errors.ts";
import { canonicalJson, stringsIn } from "../base/json.ts";
import { eventsOf, selectEvents } from "../store/views/events.ts";
import { act, firstOutcome } from "../store/workspace/action.ts";
import type { EventOf } from "../store/workspace/feature.ts";
import { authored, authorship } from "../store/workspace/fields.ts";
import { parseInput } from "../store/workspace/input.ts";
import { withoutFolders, withoutLocalPaths } from "../store/workspace/local-paths.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Action, Workspace } from "../store/workspace/workspace.ts";
import {
  addedDeclaration,
  type Declaration,
  declaration,
  FIXTURE,
  isRemote,
  revisionOf,
  runnerKind,
  shortName,
} from "./declaration.ts";
import { runnerDeclared, runnerUsed } from "./events.ts";
import { keysAround } from "./exchange.ts";
import {
  deleteRunner,
  findRunner,
  noSuchRunner,
  pinFiles,
  runnerNames,
  saveRunner,
} from "./settings.ts";

type Declared = EventOf<typeof runnerDeclared>["payload"];

const runnerSummary = runnerUsed.extend({ declaration });

const describeRunner = (runner: Declaration) => ({ ...identify(runner), declaration: runner });

export const listRunners = defineOperation({
  name: "runner.list",
  summary: "List the runners that can be used on this machine",
  access: "read",
  input: z.object({}),
  output: z.object({
    runners: z.array(runnerSummary),
    problems: z.array(z.string()).describe("Settings files that cannot be read"),
  }),
  run: listLocal,
});

export const showRunner = defineOperation({
  name: "runner.show",
  summary: "Read a runner's current revision, or any earlier one",
  access: "read",
  input: z.object({ runner: z.string().min(1).describe("A name, or a revision's hash") }),
  output: runnerUsed.extend({
    declaration: declaration.nullable().describe("Null when its content is unavailable"),
    current: z.string().nullable().describe("The revision that a new run would use here"),
    revisions: z.array(authored.extend({ revision: z.string() })),
  }),
  async run({ workspace }, input) {
    const { db } = workspace;
    const all = selectEvents<Declared>(db, "WHERE type = ? ORDER BY position", runnerDeclared.type);
    const recorded = all.map(({ payload }) => payload);
    const found = await findRevision(workspace, recorded, input.runner.trim().toLowerCase());
    const current = await findRunner(found.name);
    const revisions = all
      .filter(({ payload }) => payload.name === found.name)
      .map((event) => ({ ...authorship(event), revision: event.subject }));
    return { ...found, current: current ? revisionOf(current) : null, revisions };
  },
});

async function listLocal() {
  const read = await Promise.allSettled((await runnerNames()).map(findRunner));
  return {
    runners: read.flatMap((each) =>
      "value" in each && each.value ? describeRunner(each.value) : [],
    ),
    problems: read.flatMap((each) => ("reason" in each ? messageOf(each.reason) : [])),
  };
}

/** A name stands for its current revision or, once the runner is removed, for its last. */
async function findRevision({ ledger }: Workspace, recorded: Declared[], wanted: string) {
  const current = await findRunner(wanted);
  if (current) return describeRunner(current);
  const known = [...recorded, ...(await listLocal()).runners];
  const named = recorded.findLast(({ name }) => name === wanted);
  const matches = named ? [named] : known.filter(({ revision }) => revision.startsWith(wanted));
  const found = matches.at(-1) ?? (await noSuchRunner(wanted));
  if (matches.some(({ revision }) => revision !== found.revision)) {
    fail("INVALID_INPUT", `"${wanted}" starts more than one revision.`, "Type more of the hash.");
  }
  if (typeof found.declaration !== "string") return describeRunner(found.declaration);
  const kept = await ledger.findJson(found.declaration);
  return { ...runnerUsed.parse(found), declaration: kept ? declaration.parse(kept) : null };
}

const ANTHROPIC = { url: "https://api.anthropic.com/v1", keyVariable: "ANTHROPIC_API_KEY" };

export const addRunner = defineOperation({
  name: "runner.add",
  summary: "Add a model or program that proposes changes, or make a new revision of one",
  access: "person",
  local: true,
  input: z.object({
    name: shortName,
    kind: runnerKind.exclude(["fixture"]),
    model: z.string().optional().describe("The model's name at its endpoint"),
    url: z.string().optional().describe("The endpoint"),
    keyVariable: z.string().optional().describe("The environment variable that holds the key"),
    maxOutputTokens: z.number().optional().describe("The longest answer"),
    command: z.array(z.string()).optional().describe("The program and its arguments"),
    remote: z
      .boolean()
      .optional()
      .describe("It passes its input on to another machine, as a program is taken to do"),
    timeoutSeconds: z.number().optional().describe("Stop a run after this long; by default, 600"),
  }),
  output: runnerSummary,
  async run(call, input) {
    const command = input.command && pinFiles(input.command, call);
    const given = Object.entries({ ...input, command }).filter(([, value]) => value !== undefined);
    // Nobody can see where a program sends its input.
    const defaults = input.kind === "anthropic" ? ANTHROPIC : command && { remote: true };
    const runner = parseInput(addedDeclaration, { ...defaults, ...Object.fromEntries(given) });
    refuseFixture(runner.name);
    refuseKeys(runner);
    // A repeated request must not overwrite a later revision in the settings.
    const isStaleRepeat = (await firstOutcome(call)) && (await runnerNames()).includes(runner.name);
    await act(call, (action) => recordDeclaration(action, runner));
    if (!isStaleRepeat) await saveRunner(runner);
    const key = "keyVariable" in runner && runner.keyVariable;
    if (key && !process.env[key]) call.report(`${key} is not set here; a run will need it.`);
    return describeRunner(runner);
  },
});

export const removeRunner = defineOperation({
  name: "runner.remove",
  summary: "Remove a runner from this machine; its revisions and runs stay in the ledger",
  access: "person",
  local: true,
  input: z.object({ name: shortName }),
  output: z.object({ name: z.string() }),
  async run(_, { name }) {
    refuseFixture(name);
    if (!(await runnerNames()).includes(name)) await noSuchRunner(name);
    await deleteRunner(name);
    return { name };
  },
});

function refuseFixture(name: string): void {
  if (name !== FIXTURE.name) return;
  fail("INVALID_INPUT", "The fixture runner is built in.", "Use another name.");
}

function refuseKeys(runner: Declaration): void {
  const words = [...stringsIn(runner)].map(([, text]) => text);
  const found = keysAround(runner).find(({ key }) => words.some((word) => word.includes(key)));
  if (!found) return;
  fail(
    "INVALID_INPUT",
    `The declaration holds the value of ${found.name}, and the ledger would keep it.`,
    "Nothing was stored. Let the runner read it from the environment.",
  );
}

export function identify(runner: Declaration) {
  const { name, kind } = runner;
  return { name, kind, remote: isRemote(runner), revision: revisionOf(runner) };
}

/** Returns the earlier event if this ledger has the revision already. */
export function recordDeclaration(action: Action, runner: Declaration, actor?: string) {
  const identity = identify(runner);
  action.guard(identity.revision);
  const [earlier] = eventsOf(action.workspace.db, identity.revision, runnerDeclared);
  if (earlier) return earlier;
  // The ledger's copy is only shown. What runs is the one in the user's settings.
  const shown: unknown = JSON.parse(JSON.stringify(runner), (_, value: unknown) =>
    typeof value === "string"
      ? withoutFolders(withoutLocalPaths(action.workspace.place, value))
      : value,
  );
  const payload = { ...identity, declaration: action.text(canonicalJson(shown)) };
  return action.record(runnerDeclared, identity.revision, payload, { actor });
}
