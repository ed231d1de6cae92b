import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { appendVersion, headsOf, requireHeads, versionsView } from "../../review/versions.ts";
import { act } from "../../store/workspace/action.ts";
import { authored, authorship, idInput } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { addressOf, collection, readJson, STATE, type StateContent } from "./collections.ts";
import { findSubject } from "./find.ts";
import { type Fields, fields } from "./schema/fields.ts";
import { itemInput } from "./show.ts";

const head = authored.extend({
  removed: z.boolean().describe("It takes the record out of use"),
  state: fields.nullable().describe("Null where it is removed, or its content is unavailable"),
});

export const heads = defineOperation({
  name: "state.heads",
  summary: "Read each of a record's competing versions",
  access: "read",
  input: itemInput,
  output: z.object({ id: z.string(), collection, heads: z.array(head) }),
  async run({ workspace }, { id, collection }) {
    const db = await workspace.views.current(versionsView);
    const subject = findSubject(db, id, collection && [collection]);
    const described = headsOf<StateContent>(db, subject).map(async (version) => ({
      ...authorship(version),
      removed: version.payload.content === null,
      state: (await readJson<Fields>(workspace.ledger, version.payload.content?.body)) ?? null,
    }));
    return { ...addressOf(subject), heads: await Promise.all(described) };
  },
});

export const resolve = defineOperation({
  name: "state.resolve",
  summary: "Keep one of a record's competing versions in place of the others",
  access: "person",
  input: itemInput.extend({
    keep: idInput.describe("The version to keep"),
    replaces: z
      .array(idInput)
      .min(1)
      .optional()
      .describe("The versions that it was compared with; by default, all others"),
  }),
  output: z.object({ versionId: z.string() }),
  async run(call, { id, collection, ...chosen }) {
    const version = await act(call, async (action) => {
      const db = await call.workspace.views.current(versionsView);
      const subject = findSubject(db, id, collection && [collection]);
      const live = headsOf<StateContent>(db, subject);
      const versionNamed = (given: string) => {
        const { fact } = lookUp(db, given);
        if (fact?.subject === subject) return fact.id;
        const hint = `\`countersign state heads ${id}\` lists those that compete.`;
        return fail("NOT_FOUND", `"${shortId(given)}" is not a version of ${id}.`, hint);
      };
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
      const content = body ? { body, madeFrom: [] } : null;
      return appendVersion(action, { subject, kind: STATE, parents, content, evidence: [] });
    });
    return { versionId: version.id };
  },
});
