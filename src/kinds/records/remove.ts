import * as z from "zod";
import { appendVersion } from "../../review/versions.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { addressOf, collection, STATE, subjectOf } from "./collections.ts";
import { requireCurrent } from "./find.ts";

export const remove = defineOperation({
  name: "state.remove",
  summary: "Take a record, fact, persona or policy out of use; its history stays",
  access: "person",
  input: z.object({ collection: collection.exclude(["action"]), id: idInput }),
  output: z.object({ id: z.string(), versionId: z.string() }),
  async run(call, input) {
    const version = await act(call, async (action) => {
      const { id, heads } = await requireCurrent(call.workspace, input.collection, input.id);
      const subject = subjectOf(input.collection, id);
      return appendVersion(action, {
        subject,
        kind: STATE,
        parents: heads,
        content: null,
        evidence: [],
      });
    });
    return { id: addressOf(version.subject).id, versionId: version.id };
  },
});
