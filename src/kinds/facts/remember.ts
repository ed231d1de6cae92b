import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { limits } from "../../base/limits.ts";
import { sourceEventById } from "../../evidence/ingest/read.ts";
import type { Revision } from "../../review/events.ts";
import { placeOf } from "../../review/lines.ts";
import { findTarget } from "../../review/load.ts";
import { describeProposed, findEvidence } from "../../review/propose.ts";
import { requireAuthor } from "../../review/revise.ts";
import { proposed } from "../../review/schema.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput, messageInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { findPlace } from "../../store/workspace/place.ts";
import type { Action, Call, Workspace } from "../../store/workspace/workspace.ts";
import { judgedVersion } from "../records/journal.ts";
import { proposeChange } from "../records/propose.ts";
import { readCurrent } from "../records/read.ts";
import { type MemoryEntry, memoryEntry } from "../records/schema/memory.ts";
import { citeGiven } from "./citation.ts";
import { CodeTree } from "./code-tree.ts";
import { describeFact, factSummary, findFact, proposedFact } from "./describe.ts";
import { type Fact, isAlwaysTold, isInUse } from "./retire.ts";
import { similarFacts } from "./similar.ts";
import { staleFacts } from "./stale.ts";
import { newFact, plain, worded } from "./wording.ts";

const places = z.array(z.string().min(1)).max(limits.pageItems).default([]);

const rememberInput = z.object({
  text: messageInput.describe("One statement that should hold for later work"),
  cite: places.describe("The code that shows it, as path, path:12 or path:12-18"),
  paths: places.describe("Files or folders that it concerns, whatever becomes of their code"),
  evidence: z.array(idInput).default([]).describe("Events, comments or source events"),
  type: memoryEntry.shape.memory_type
    .optional()
    .describe("By default the fact's own, else domain_observation"),
  replaces: idInput.optional().describe("A fact that accepting this one retires"),
  revises: idInput.optional().describe("The proposal that this is the next round of"),
});
type RememberInput = z.output<typeof rememberInput>;

export const remember = defineOperation({
  name: "remember",
  summary: "Propose a fact, with the code and events that show it",
  access: "write",
  answersFromEvents: true,
  input: rememberInput,
  output: proposed.extend({ factId: z.string(), similar: z.array(factSummary) }),
  async run(call, input) {
    const { workspace } = call;
    let found: Promise<Fact[]> | undefined;
    const similarTo = (entry: MemoryEntry) => (found ??= similarFacts(workspace, entry));
    const outcome = await act(call, (action) => proposeFact(action, input, similarTo));
    const { entry } = await proposedFact(workspace, outcome);
    // A person may have accepted that revision in these words.
    const { id: factId } = worded(input.text);
    const similar = await similarTo({ ...entry, id: factId });
    const ids = similar.map(({ id }) => id);
    const stale = ids.length > 0 ? await staleFacts(workspace, ids) : new Map<string, never>();
    return {
      ...(await describeProposed(workspace, outcome)),
      factId,
      similar: similar.map(({ value }) => describeFact(value, stale)),
    };
  },
});

async function proposeFact(
  action: Action,
  input: RememberInput,
  similarTo: (entry: MemoryEntry) => Promise<Fact[]>,
): Promise<Revision> {
  const { workspace, call } = action;
  if (input.revises) requireAuthor(action, (await findTarget(workspace, input.revises)).review);
  const words = worded(input.text);
  const current = await readCurrent(workspace, "memory", words.id);
  const evidence = await evidenceIds(workspace, input.evidence);
  const replaced = input.replaces ? await findFact(workspace, input.replaces) : undefined;
  const inUse = current && isInUse(current.value) ? current : undefined;
  const cited = await citationsFrom(call, input);
  const citations = cited.length > 0 ? cited : (inUse?.value.citations ?? []);

  const addsNothing = evidence.length === 0 && !replaced && !input.revises;
  const type = input.type ?? inUse?.value.memory_type ?? "domain_observation";
  const isSame =
    inUse?.value.memory_type === type && plain(inUse.value.content) === plain(input.text);
  if (inUse && isSame && addsNothing && citesNoMore(cited, inUse.value)) {
    const judged = judgedVersion(workspace.db, inUse.version)?.payload.judgment?.revision;
    if (judged) return (await findTarget(workspace, judged)).revision;
  }
  const memory: MemoryEntry = {
    ...newFact(input.text, call.actor),
    citations,
    imported_from: inUse?.value.imported_from,
    evidence_refs: evidence,
    supersedes_ref: replaced?.id,
    memory_type: type,
    layer: inUse && isAlwaysTold(inUse.value) ? "foundation" : "active",
    ...(current && { created_at: current.value.created_at }),
  };
  const others = (await similarTo(memory)).filter(({ id }) => id !== replaced?.id);
  const description = [
    citations.length > 0 && `About ${citations.map(placeOf).join(", ")}.`,
    replaced && `Accepting it retires ${replaced.id}.`,
    others.length > 0 && `Similar facts exist: ${others.map(({ id }) => id).join(", ")}.`,
  ];
  return proposeChange(action, [{ type: "memory", memory }], {
    title: memory.summary,
    description: description.filter(Boolean).join("\n\n"),
    evidence,
    revises: input.revises,
    lane: [memory.id],
  });
}

type Citations = NonNullable<MemoryEntry["citations"]>;

async function citationsFrom(call: Call, { cite, paths }: RememberInput): Promise<Citations> {
  if (cite.length + paths.length === 0) return [];
  const cwd = realpathSync.native(call.cwd);
  const { place } = call.workspace;
  const tree = new CodeTree((cwd === place.root ? place : await findPlace(cwd)).root);
  const citations: Citations = [];
  for (const given of new Set(cite)) citations.push(await citeGiven(tree, cwd, given, call.report));
  for (const given of new Set(paths)) {
    const path =
      tree.pathOf(resolve(cwd, given)) ??
      fail("INVALID_INPUT", `${given} is outside the project.`, `Name a path under ${tree.root}.`);
    // What concerns the whole project needs no path.
    if (path) citations.push({ path });
  }
  return citations;
}

function citesNoMore(citations: Citations, { citations: known = [] }: MemoryEntry): boolean {
  return citations.every(({ path, quote }) =>
    known.some((each) => each.path === path && each.quote === quote),
  );
}

/** A source event may also be named by its own id. */
async function evidenceIds(workspace: Workspace, given: string[]): Promise<string[]> {
  const ids = given.map(async (id) => (await sourceEventById(workspace, id))?.eventId ?? id);
  return findEvidence(workspace, await Promise.all(ids));
}
