import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { isPlainObject } from "../../base/json.ts";
import { findTarget } from "../../review/load.ts";
import { describeProposed } from "../../review/propose.ts";
import { requireAuthor } from "../../review/revise.ts";
import { proposed } from "../../review/schema.ts";
import { act } from "../../store/workspace/action.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { idInput, messageInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { refuseRedacted } from "../../trust/secrets/redaction.ts";
import { addressOf, collection, subjectOf } from "./collections.ts";
import { cite } from "./evidence.ts";
import { startingPoint } from "./merge.ts";
import { asTitle, proposeChange } from "./propose.ts";
import { type Current, readCurrent, requireCurrent } from "./read.ts";
import { CHOSEN_AT_START, newRecord } from "./record.ts";
import { appendState } from "./save.ts";
import { type Fields, fields, name, texts } from "./schema/fields.ts";
import { type JournalEntry, type StateRecord, updateClass } from "./schema/record.ts";

type Additions = Record<string, unknown[]>;

export const propose = defineOperation({
  name: "state.propose",
  summary: "Propose a change to a record, or a new record",
  access: "write",
  input: z.object({
    id: name,
    set: fields.default({}).describe("Each field, or path such as dates.beta, is replaced whole"),
    add: z
      .record(z.string(), z.array(z.unknown()))
      .default({})
      .describe("Items to append to lists"),
    evidence: z
      .array(idInput)
      .default([])
      .describe("Events, source events, source refs or records"),
    message: messageInput.optional().describe("Why; it becomes the journal entry"),
    uncertainty: texts.default([]).describe("What is still in doubt"),
    updateClass: updateClass.default("direct").describe("The kind of update"),
    revises: idInput.optional().describe("The proposal that this is the next revision of"),
  }),
  output: proposed,
  async run(call, { id, set, add, message, uncertainty, revises, ...input }) {
    const { workspace, actor } = call;
    const outcome = await act(call, async (action) => {
      if (revises) requireAuthor(action, (await findTarget(workspace, revises)).review);
      const at = new Date().toISOString();
      const current = await readCurrent(workspace, "record", id);
      const { merged, disputed } = await startingPoint(workspace, id);
      const unsettled = disputed.find(
        (field) => Object.hasOwn(add, field) && !Object.hasOwn(set, field),
      );
      if (unsettled) {
        const hint = `Replace it with --set, or first settle it with \`countersign state resolve ${id}\`.`;
        fail("MERGE_COLLISION", `The competing versions of ${id} disagree on ${unsettled}.`, hint);
      }
      const patch = patchFor(current && { ...current, value: merged ?? current.value }, set, add);
      for (const [field, stored] of Object.entries(merged ?? current?.value ?? {}))
        await refuseRedacted(workspace, field, stored, patch[field]);
      const startsFrom = current ? undefined : newRecord(id, at, set);
      const cited = await Promise.all(input.evidence.map((given) => cite(workspace, given)));
      const interpretation = message ?? describePatch(id, patch, !current);
      const entry: JournalEntry = {
        id: `journal.${id.replace(/^state\./, "")}`,
        state_object_id: id,
        created_at: at,
        actor_ref: actor,
        source: isPerson(actor) ? "human_edit" : "agent_reasoning",
        update_class: input.updateClass,
        interpretation,
        state_patch: patch,
        evidence_refs: [...new Set(cited.map(({ ref }) => ref))],
        uncertainty,
        proposed_actions: [],
      };
      return proposeChange(action, [{ type: "state", entry, startsFrom }], {
        title: asTitle(interpretation),
        evidence: cited.map(({ eventId }) => eventId),
        revises,
      });
    });
    return describeProposed(workspace, outcome);
  },
});

function patchFor(current: Current<StateRecord> | undefined, set: Fields, add: Additions): Fields {
  const before = new Map(Object.entries(current?.value ?? {}));
  const patch = new Map<string, unknown>();
  for (const [path, value] of Object.entries(set)) {
    const [field = "", ...below] = before.has(path) ? [path] : path.split(".");
    const parent = patch.get(field) ?? before.get(field);
    if (isPlainObject(parent)) patch.set(field, withValueAt(parent, below, value));
    else patch.set(path, value);
  }
  for (const [field, items] of Object.entries(add)) {
    const list = patch.get(field) ?? before.get(field) ?? [];
    if (!Array.isArray(list))
      fail("INVALID_INPUT", `${field} is not a list.`, "Replace it with --set.");
    patch.set(field, [...list, ...items]);
  }
  if (patch.has("evidence_refs")) {
    fail(
      "INVALID_INPUT",
      "evidence_refs follows from the evidence that is cited.",
      "Give --evidence instead.",
    );
  }
  // Competing heads are worth joining even where no field changes.
  const isJoin = (current?.heads.length ?? 0) > 1;
  const isSame = [...patch].every(([field, value]) => isDeepStrictEqual(before.get(field), value));
  if (isSame && !isJoin) {
    fail(
      "NOTHING_TO_PROPOSE",
      patch.size > 0 ? "The record already has these values." : "No field is set.",
      "Give --set field=value with a new value.",
    );
  }
  if (!current) for (const field of CHOSEN_AT_START) patch.delete(field);
  return Object.fromEntries(patch);
}

function withValueAt(parent: unknown, [field, ...below]: string[], value: unknown): unknown {
  if (field === undefined) return value;
  const others = isPlainObject(parent) ? parent : {};
  return { ...others, [field]: withValueAt(others[field], below, value) };
}

function describePatch(id: string, patch: Fields, isNew: boolean): string {
  if (isNew)
    return `New record ${id}${typeof patch.summary === "string" ? `: ${patch.summary}` : ""}`;
  const parts = Object.entries(patch).map(([field, value]) =>
    typeof value === "object" ? field : `${field} = ${JSON.stringify(value)}`,
  );
  return `${id}: ${parts.join(", ")}`;
}

export const remove = defineOperation({
  name: "state.remove",
  summary: "Take a record, fact, persona or policy out of use; its history stays",
  access: "person",
  input: z.object({ collection: collection.exclude(["action"]), id: idInput }),
  output: z.object({ id: z.string(), versionId: z.string() }),
  async run(call, input) {
    const version = await act(call, async (action) => {
      const { id, heads } = await requireCurrent(call.workspace, input.collection, input.id);
      return appendState(action, subjectOf(input.collection, id), heads, null);
    });
    return { id: addressOf(version.subject).id, versionId: version.id };
  },
});
