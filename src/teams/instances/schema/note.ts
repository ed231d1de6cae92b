import * as z from "zod";

/** What a person here says about a subject of another instance. There is no effect that hides. */
export const subjectNote = z.object({
  instance_ref: z.string(),
  subject_ref: z.string(),
  effect: z.enum(["demote", "explain"]),
  text: z.string(),
});
export type SubjectNote = z.output<typeof subjectNote>;
