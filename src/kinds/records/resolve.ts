import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { headsOf, requireHeads } from "../../review/versions.ts";
import { act } from "../../store/workspace/action.ts";
import { authored, authorship, idInput } from "../../store/workspace/fields.ts";
import { parseInput } from "../../store/workspace/input.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { addressOf, collection, type StateContent, type StateVersion } from "./collections.ts";
import { choices, collision, Merge, mergeHeads } from "./merge.ts";
import { findSubject } from "./read.ts";
import { appendState, keepJson } from "./save.ts";
import { type Fields, fields } from "./schema/fields.ts";
import { memoryEntry } from "./schema/memory.ts";
import { persona } from "./schema/persona.ts";
import { policy } from "./schema/policy.ts";
import { approvedAction, stateRecord } from "./schema/record.ts";
import { itemInput } from "./show.ts";

const SCHEMAS = {
  record: stateRecord,
  memory: memoryEntry,
  action: approvedAction,
  persona,
  policy,
};

const head = authored.extend({
  removed: z.boolean().describe("It takes the record out of use"),
  state: fields.nullable().describe("Null where it is removed, or its content is unavailable"),
});

export const heads = defineOperation({
  name: "state.heads",
  summary: "Read each of a record's competing versions",
  access: "read",
  input: itemInput,
  output: z.object({
    id: z.string(),
    collection,
    heads: z.array(head),
    collisions: z
      .array(collision)
      .nullable()
      .describe("Of the first two; null where they cannot be merged"),
  }),
  async run({ workspace }, { id, collection }) {
    const { db } = workspace;
    const subject = findSubject(db, id, collection);
    const live = headsOf<StateContent>(db, subject);
    const merge = new Merge();
    const merged = live.length > 1 && (await mergeHeads(workspace, merge, live.slice(0, 2)));
    const described = live.map(async (version) => ({
      ...authorship(version),
      removed: version.payload.content === null,
      state: (await workspace.ledger.findJson<Fields>(version.payload.content?.body)) ?? null,
    }));
    return {
      ...addressOf(subject),
      heads: await Promise.all(described),
      collisions: merged ? merge.collisions : null,
    };
  },
});

export const resolve = defineOperation({
  name: "state.resolve",
  summary: "Merge two of a record's competing versions, or keep one in place of the others",
  access: "person",
  input: itemInput.extend({
    keep: idInput.optional().describe("The version to keep whole; without it, two are merged"),
    replaces: z
      .array(idInput)
      .min(1)
      .optional()
      .describe(
        "The versions that were compared; by default all others, or the first two to merge",
      ),
    ...choices.shape,
  }),
  output: z.object({ versionId: z.string() }),
  async run(call, { id, collection, ...chosen }) {
    const version = await act(call, async (action) => {
      const { db } = call.workspace;
      const subject = findSubject(db, id, collection);
      const live = headsOf<StateContent>(db, subject);
      const versionNamed = (given: string) => {
        const { event } = lookUp(db, given);
        if (event?.subject === subject) return event.id;
        const hint = `\`countersign state heads ${id}\` lists those that compete.`;
        return fail("NOT_FOUND", `"${shortId(given)}" is not a version of ${id}.`, hint);
      };
      if (chosen.keep === undefined) {
        const parents = chosen.replaces?.map(versionNamed) ?? live.slice(0, 2).map((it) => it.id);
        requireHeads(db, subject, parents);
        const pair = live.filter((each) => parents.includes(each.id));
        return appendMerge(action, subject, pair, new Merge(chosen));
      }
      if (Object.keys({ ...chosen.take, ...chosen.set }).length > 0) {
        const hint = "Drop --keep to merge them.";
        fail("INVALID_INPUT", "A version that is kept whole leaves nothing to choose.", hint);
      }
      const keep = versionNamed(chosen.keep);
      const replaces =
        chosen.replaces?.map(versionNamed) ??
        live.map((each) => each.id).filter((each) => each !== keep);
      if (replaces.length === 0) {
        fail(
          "INVALID_INPUT",
          `No version of ${id} competes with ${shortId(keep)}.`,
          "Nothing needs resolving.",
        );
      }
      if (replaces.includes(keep)) {
        const message = `${shortId(keep)} cannot replace itself.`;
        fail("INVALID_INPUT", message, "Name only the other versions as replaced.");
      }
      const parents = [...new Set([keep, ...replaces])];
      requireHeads(db, subject, parents);
      const kept = live.find((each) => each.id === keep);
      const body = kept?.payload.content?.body;
      return appendState(action, subject, parents, body ? { body, madeFrom: [] } : null);
    });
    return { versionId: version.id };
  },
});

async function appendMerge(action: Action, subject: string, pair: StateVersion[], merge: Merge) {
  const { collection, id } = addressOf(subject);
  const listed = `\`countersign state heads ${subject}\` lists them.`;
  if (pair.length !== 2)
    fail("INVALID_INPUT", `A merge takes two competing versions of ${id}.`, listed);
  const value =
    (await mergeHeads(action.workspace, merge, pair)) ??
    fail(
      "MERGE_COLLISION",
      `One version of ${id} is a removal, or is erased, so they cannot be merged.`,
      `Name the one that stands with --keep. ${listed}`,
    );
  merge.requireSettled(`state resolve ${collection === "record" ? id : subject}`);
  parseInput(SCHEMAS[collection], value);
  const madeFrom = pair.flatMap(({ payload }) => payload.content?.body ?? []);
  const parents = pair.map((head) => head.id);
  return appendState(action, subject, parents, { body: keepJson(action, value), madeFrom });
}
