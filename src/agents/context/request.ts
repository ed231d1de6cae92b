import { realpathSync } from "node:fs";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { limits } from "../../base/limits.ts";
import { similarTo } from "../../evidence/stream/similar.ts";
import { pathFromRoot } from "../../kinds/code/worktree.ts";
import { type Current, readAll } from "../../kinds/records/read.ts";
import type { Persona } from "../../kinds/records/schema/persona.ts";
import type { Topic } from "../../store/views/terms.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { type Loaded, loadedBy } from "./loaded.ts";

const BUDGET = { least: 50, usual: 3_000, most: 200_000 };
const MOST_PATHS = 50;

const query = z.string().max(limits.queryCharacters);

export const focusInput = z.object({
  persona: query.optional().describe("Whose responsibilities decide what is told"),
  about: query.optional().describe("A topic, in words"),
  paths: z.array(query.min(1)).max(MOST_PATHS).default([]).describe("Files or folders"),
});

export const contextInput = focusInput.extend({
  budget: z
    .int()
    .min(BUDGET.least, `must be at least ${BUDGET.least} tokens`)
    .max(BUDGET.most, `must be at most ${BUDGET.most} tokens`)
    .default(BUDGET.usual)
    .describe("The most tokens that the text may take"),
});

/** Who asks, about what, and how much they can take. */
export interface Request {
  call: Call;
  persona?: Current<Persona>;
  about?: string;
  topic: Topic;
  budget: number;
  /** Whether what is always told, and what is off the topic, join what matches it. */
  fills: boolean;
  /** Facts that are in it are not told again. */
  loaded: Loaded;
  now: Date;
}

export async function readRequest(
  call: Call,
  { persona, about, paths, budget }: z.output<typeof contextInput>,
): Promise<Request> {
  const from = {
    root: realpathSync.native(call.workspace.place.root),
    folder: realpathSync.native(call.cwd),
  };
  const fromRoot = await Promise.all(paths.map((path) => pathFromRoot(from, path)));
  const reader = persona ? await findPersona(call, persona) : undefined;
  const text = /[\p{L}\p{N}]/u.test(about ?? "") ? (about ?? "") : "";
  const similar = text ? await similarTo(call, text) : [];
  const topic = {
    text,
    paths: [...new Set(fromRoot)].filter((path) => path !== "."),
    similar: new Map(similar.map(({ subject, similarity }) => [subject, similarity])),
  };
  return {
    call,
    persona: reader,
    about,
    topic,
    budget,
    fills: true,
    loaded: loadedBy(call),
    now: new Date(),
  };
}

export function isOpen({ text, paths }: Topic): boolean {
  return text === "" && paths.length === 0;
}

/** How many to look at, of things that take about `tokens` each. */
export function reach({ budget }: Request, tokens: number): number {
  return Math.min(limits.pageItems, 3 + Math.ceil(budget / tokens));
}

async function findPersona({ workspace }: Call, given: string) {
  const all = await readAll(workspace, "persona");
  const names = [given, `persona.${given}`].map((name) => name.toLowerCase());
  const alike = all.filter(({ id, value }) =>
    [id, value.name].some((name) => names.includes(name.toLowerCase())),
  );
  return (
    all.find(({ id }) => id === given) ??
    (alike.length === 1 ? alike[0] : undefined) ??
    fail(
      "NOT_FOUND",
      alike.length > 1
        ? `Several personas are called "${given}".`
        : `There is no persona "${given}".`,
      all.length > 0
        ? `Choose from: ${all.map(({ id }) => id).join(", ")}.`
        : "Leave out --persona, or add one: see `countersign persona --help`.",
    )
  );
}
