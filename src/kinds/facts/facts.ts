import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { decided, decideInput, decideOn, describeDecided } from "../../review/decide.ts";
import { lineRange } from "../../review/events.ts";
import { findTarget } from "../../review/load.ts";
import { status } from "../../review/schema.ts";
import { decisionsOn, isAcceptance, statusOf } from "../../review/settle.ts";
import { appendVersion } from "../../review/versions.ts";
import { eventById } from "../../store/views/events.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput, messageInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { addressOf, type StateVersion } from "../records/collections.ts";
import { readVersion } from "../records/read.ts";
import { keepJson } from "../records/save.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import {
  commentsAmong,
  describeFact,
  factSummary,
  findFact,
  proposedFact,
  rewordedIn,
} from "./describe.ts";
import { isAlwaysTold, retire } from "./retire.ts";
import { similarFacts } from "./similar.ts";
import { staleFacts } from "./stale.ts";
import { WATCHER } from "./watched-view.ts";
import { reworded } from "./wording.ts";

export const compareFact = defineOperation({
  name: "fact.compare",
  summary: "Show a proposed fact and its cited code, beside the facts that it resembles",
  access: "read",
  input: z.object({ proposal: idInput }),
  output: z.object({
    revisionId: z.string(),
    status,
    fact: factSummary,
    before: factSummary.nullable().describe("The same fact as it was last accepted"),
    acceptedAs: factSummary.nullable().describe("What a person accepted, if they reworded it"),
    reconfirms: z.boolean().describe("It asks whether the fact still holds on changed code"),
    similar: z.array(factSummary),
    comments: z
      .array(
        z.object({
          id: z.string(),
          proposalId: z.string(),
          revisionId: z.string(),
          body: z.string(),
          path: z.string().nullable(),
          lines: lineRange.nullable(),
          quote: z.string().nullable(),
          occurredAt: z.string(),
        }),
      )
      .optional()
      .describe("The comments among its evidence, with their code"),
  }),
  async run({ workspace }, { proposal }) {
    const stale = await staleFacts(workspace);
    const { db, review, revision } = await findTarget(workspace, proposal);
    const { entry, parents } = await proposedFact(workspace, revision);
    const [base] = parents.map((id) => eventById<StateVersion["payload"]>(db, id));
    const before = await readVersion<MemoryEntry>(workspace.ledger, base);
    const similar = await similarFacts(workspace, entry);
    const amended = decisionsOn(review, revision).find(({ payload }) => payload.amended);
    const comments = await commentsAmong(workspace, entry.evidence_refs);
    return {
      ...(comments.length > 0 && { comments }),
      acceptedAs: amended ? describeFact(await rewordedIn(workspace, amended, entry)) : null,
      revisionId: revision.id,
      status: review.status,
      fact: describeFact(entry),
      before: before ? describeFact(before.value, stale) : null,
      reconfirms: revision.actor === WATCHER,
      similar: similar.map(({ value }) => describeFact(value, stale)),
    };
  },
});

export const acceptFact = defineOperation({
  name: "fact.accept",
  summary: "Accept a proposed fact in your own words, or in place of others, which it retires",
  access: "person",
  input: decideInput.extend({
    value: decideInput.shape.value
      .refine(isAcceptance, "must be an acceptance")
      .default("accepted"),
    replaces: z.array(idInput).default([]).describe("The facts to retire"),
    text: messageInput.optional().describe("The wording to accept, in place of the proposed one"),
  }),
  output: decided,
  async run(call, { replaces, text, ...choice }) {
    const { workspace } = call;
    const outcome = await act(call, async (action) => {
      const { review, revision } = await findTarget(workspace, choice.revision);
      if (isAcceptance(statusOf(review, revision))) refuseAccepted();
      const { entry: proposed } = await proposedFact(workspace, revision);
      const { entry, amended } =
        text === undefined || text.trim() === proposed.content
          ? { entry: proposed, amended: undefined }
          : await reworded(action, revision, proposed, text);
      const decision = await decideOn(action, {
        ...choice,
        replaces: [],
        amended,
      });
      // Under the same judgment, so that overturning it brings the old facts back.
      const judgment = { proposal: review.id, revision: revision.id, decision: decision.id };
      const changed = new Set([entry.id, entry.supersedes_ref, proposed.supersedes_ref]);
      for (const given of replaces) {
        const old = await findFact(workspace, given);
        if (old.id === entry.id) refuseItself(old.id);
        if (changed.has(old.id)) continue;
        changed.add(old.id);
        retire(action, old, { status: "superseded", superseded_by_ref: entry.id }, judgment);
      }
      return decision;
    });
    return describeDecided(workspace, outcome);
  },
});

export const markAlways = defineOperation({
  name: "fact.always",
  summary: "Have every agent told a fact first, whatever it asks about",
  access: "person",
  input: z.object({
    fact: idInput,
    off: z.boolean().default(false).describe("Rank it like any other again"),
  }),
  output: z.object({ factId: z.string(), always: z.boolean() }),
  async run(call, { fact: given, off }) {
    const { subject } = await act(call, async (action) => {
      const { value, version, body } = await findFact(call.workspace, given);
      if (isAlwaysTold(value) !== off) return version;
      const marked = keepJson(action, { ...value, layer: off ? "active" : "foundation" });
      const { kind, evidence } = version.payload;
      const content = { body: marked, madeFrom: [body] };
      // Any competing version stays, for a person to settle.
      const parents = [version.id];
      return appendVersion(action, { subject: version.subject, kind, parents, content, evidence });
    });
    return { factId: addressOf(subject).id, always: !off };
  },
});

function refuseAccepted(): never {
  const hint =
    "Nothing was changed. Retire the fact that no longer holds, or propose a new wording.";
  return fail("ALREADY_DECIDED", "This fact is accepted already.", hint);
}

function refuseItself(id: string): never {
  return fail(
    "INVALID_INPUT",
    `${id} cannot replace itself.`,
    "Accept it with `countersign accept`.",
  );
}
