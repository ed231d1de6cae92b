import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { loadReview } from "../../review/load.ts";
import { headsOf } from "../../review/versions.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { collection, STATE, type StateContent, subjectOf } from "./collections.ts";
import { eventBehind } from "./evidence.ts";

export const follow = defineOperation({
  name: "state.follow",
  summary: "Find what a ref in a record or a brief names in this ledger",
  access: "read",
  input: z.object({
    ref: idInput,
    from: idInput.optional().describe("The record or fact that cites it"),
  }),
  output: z.object({ kind: z.enum([STATE, "proposal", "event"]), id: z.string() }),
  async run({ workspace }, { ref, from = "" }) {
    const { db } = workspace;
    const subject = collection.options
      .map((name) => subjectOf(name, ref))
      .find((each) => headsOf(db, each).length > 0);
    if (subject) return { kind: STATE, id: subject } as const;
    if (loadReview(db, ref)) return { kind: "proposal", id: ref } as const;
    const citing = collection.options.flatMap((name) =>
      headsOf<StateContent>(db, subjectOf(name, from)),
    );
    const id = await eventBehind(workspace, ref, citing.at(-1));
    if (id) return { kind: "event", id } as const;
    return fail(
      "NOT_FOUND",
      `Nothing in this ledger is called "${ref}".`,
      "If it is a source's ref, `countersign ingest` the event that carries it.",
    );
  },
});
