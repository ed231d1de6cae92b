import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { limits } from "../../base/limits.ts";
import { appendVersion } from "../../review/versions.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput, messageInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { addressOf } from "../records/collections.ts";
import { keepJson } from "../records/save.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import { findFact } from "./describe.ts";
import { describeListed, listedFact, pageInput, pageOfFacts } from "./list.ts";
import { type Fact, isAlwaysTold, retire } from "./retire.ts";
import { duplicatesOf } from "./similar.ts";

const factIds = z.array(idInput).min(1).max(limits.pageItems);
const reason = messageInput.optional().describe("The reason");

export const retireFact = defineOperation({
  name: "fact.retire",
  summary: "Stop serving a fact; its history stays",
  access: "person",
  input: z.object({ fact: idInput, message: reason }),
  output: z.object({ factId: z.string(), versionId: z.string() }),
  async run(call, { fact: given, message }) {
    const { id, subject } = await act(call, async (action) => {
      const fact = await findFact(call.workspace, given);
      return retire(action, fact, noted(fact, message));
    });
    return { factId: addressOf(subject).id, versionId: id };
  },
});

export const retireFacts = defineOperation({
  name: "fact.retire.each",
  summary: "Stop serving several facts, all or none",
  access: "person",
  input: z.object({ facts: factIds, message: reason }),
  output: z.object({ retired: z.int() }),
  async run(call, { facts: given, message }) {
    let retired = new Set(given).size;
    await act(call, async (action) => {
      const [first, ...others] = await findFacts(call.workspace, given);
      retired = others.length + 1;
      const version = retire(action, first, noted(first, message));
      for (const fact of others) retire(action, fact, noted(fact, message));
      return version;
    });
    return { retired };
  },
});

export const listDuplicates = defineOperation({
  name: "fact.duplicates",
  summary: "List the facts in use that say much the same, in groups",
  access: "read",
  input: pageInput.extend({ limit: pageInput.shape.limit.describe("How many facts to look at") }),
  output: z.object({ groups: z.array(z.array(listedFact)), next: z.string().nullable() }),
  async run({ workspace }, page) {
    const { facts, next } = await pageOfFacts(workspace, page);
    const groups = [];
    const grouped = new Set<string>();
    for (const fact of facts) {
      if (grouped.has(fact.id)) continue;
      // One with a lower id has had its turn, on this page or an earlier one.
      const alike = (await duplicatesOf(workspace, fact.value)).filter(
        ({ id }) => id > fact.id && !grouped.has(id),
      );
      for (const { id } of alike) grouped.add(id);
      if (alike.length > 0) groups.push(await describeListed(workspace, [fact, ...alike]));
    }
    return { groups, next };
  },
});

export const mergeFacts = defineOperation({
  name: "fact.merge",
  summary: "Keep one fact in place of others, with their citations and evidence",
  access: "person",
  input: z.object({
    keep: idInput.describe("The fact whose words stay"),
    facts: factIds.describe("The facts that it replaces"),
  }),
  output: z.object({ factId: z.string(), versionId: z.string() }),
  async run(call, { keep, facts: given }) {
    const { id, subject } = await act(call, async (action) => {
      const facts = await findFacts(call.workspace, [keep, ...given]);
      const [kept, ...others] = facts;
      if (others.length === 0) {
        fail("INVALID_INPUT", `${kept.id} cannot be merged with itself.`, "Name another fact too.");
      }
      const body = keepJson(
        action,
        merged(
          kept.value,
          facts.map(({ value }) => value),
        ),
      );
      const version = appendVersion(action, {
        subject: kept.version.subject,
        kind: kept.version.payload.kind,
        // Any competing version stays, for a person to settle.
        parents: [kept.version.id],
        content: { body, madeFrom: facts.map((fact) => fact.body) },
        evidence: [...new Set(facts.flatMap((fact) => fact.version.payload.evidence))],
      });
      for (const fact of others)
        retire(action, fact, { status: "superseded", superseded_by_ref: kept.id });
      return version;
    });
    return { factId: addressOf(subject).id, versionId: id };
  },
});

/** It is told wherever any of them was. */
function merged(kept: MemoryEntry, all: MemoryEntry[]): MemoryEntry {
  const citations = all.flatMap((each) => each.citations ?? []);
  const places = citations.map(({ path, quote }) => JSON.stringify([path, quote]));
  const isLimited = all.every((each) => each.imported_from);
  const origins = all
    .flatMap((each) => each.imported_from ?? [])
    .map((origin) => (isLimited ? origin : { ...origin, patterns: undefined }));
  return {
    ...kept,
    layer: all.some(isAlwaysTold) ? "foundation" : kept.layer,
    evidence_refs: [...new Set(all.flatMap((each) => each.evidence_refs))],
    citations: citations.filter((_, index) => places.indexOf(places[index] ?? "") === index),
    ...(origins.length > 0 && { imported_from: origins }),
  };
}

/** Each once, in the order given. */
async function findFacts(workspace: Workspace, [first = "", ...rest]: string[]) {
  const facts: [Fact, ...Fact[]] = [await findFact(workspace, first)];
  for (const given of rest) {
    const fact = await findFact(workspace, given);
    if (facts.every(({ id }) => id !== fact.id)) facts.push(fact);
  }
  return facts;
}

function noted({ value }: Fact, message?: string) {
  return { review_notes: [...(value.review_notes ?? []), ...(message ? [message] : [])] };
}
