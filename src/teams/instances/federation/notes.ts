import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { sha256 } from "../../../base/hash.ts";
import { act } from "../../../store/workspace/action.ts";
import { titleInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import { declare } from "../declarations.ts";
import { instanceInput } from "../refs.ts";
import { subjectNote } from "../schema/note.ts";

export const noteSubject = defineOperation({
  name: "federation.note",
  summary: "Explain or demote a subject in another instance's answers; it is never hidden",
  access: "person",
  input: z.object({
    instance: instanceInput,
    subject: titleInput,
    message: titleInput.optional().describe("What is shown with the subject"),
    demote: z.boolean().default(false).describe("Also list it after the others"),
    remove: z.boolean().default(false).describe("Take the note back"),
  }),
  output: z.object({ note: subjectNote.nullable(), revision: z.string() }),
  async run(call, { instance, subject, message, demote, remove }) {
    if (remove === Boolean(message))
      fail("INVALID_INPUT", "Give either a message or --remove.", "A note always says why.");
    const effect = demote ? ("demote" as const) : ("explain" as const);
    const note = message
      ? { instance_ref: instance, subject_ref: subject, effect, text: message }
      : undefined;
    const name = sha256(`${instance} ${subject}`);
    const { id } = await act(call, (action) => declare(action, "subject_note", name, note));
    return { note: note ?? null, revision: id };
  },
});
