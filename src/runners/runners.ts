import * as z from "zod";
import { fail, messageOf } from "../base/errors.ts";
import { selectEvents } from "../store/views/events.ts";
import type { EventOf } from "../store/workspace/feature.ts";
import { authored, authorship } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { type Declaration, declaration, revisionOf } from "./declaration.ts";
import { runnerDeclared, runnerUsed } from "./events.ts";
import { identify } from "./revisions.ts";
import { findRunner, noSuchRunner, runnerNames } from "./settings.ts";

type Declared = EventOf<typeof runnerDeclared>["payload"];

export const runnerSummary = runnerUsed.extend({ declaration });

export function describeRunner(runner: Declaration) {
  return { ...identify(runner), declaration: runner };
}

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
