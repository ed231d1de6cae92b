import * as z from "zod";
import { fail } from "../base/errors.ts";
import { stringsIn } from "../base/json.ts";
import { act, firstOutcome } from "../store/workspace/action.ts";
import { parseInput } from "../store/workspace/input.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import {
  addedDeclaration,
  type Declaration,
  FIXTURE,
  runnerKind,
  shortName,
} from "./declaration.ts";
import { keysAround } from "./keys.ts";
import { pinFiles } from "./pin-files.ts";
import { recordDeclaration } from "./revisions.ts";
import { describeRunner, runnerSummary } from "./runners.ts";
import { deleteRunner, noSuchRunner, runnerNames, saveRunner } from "./settings.ts";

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
    remote: z.boolean().optional().describe("It passes its input on to another machine"),
    timeoutSeconds: z.number().optional().describe("Stop a run after this long; by default, 600"),
  }),
  output: runnerSummary,
  async run(call, input) {
    const command = input.command && pinFiles(input.command, call);
    const given = Object.entries({ ...input, command }).filter(([, value]) => value !== undefined);
    const defaults = input.kind === "anthropic" && ANTHROPIC;
    const runner = parseInput(addedDeclaration, { ...defaults, ...Object.fromEntries(given) });
    refuseFixture(runner.name);
    refuseKeys(runner);
    // A repeat must not move the pointer back over a later revision.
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
