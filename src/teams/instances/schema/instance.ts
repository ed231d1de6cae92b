import * as z from "zod";
import { texts, time } from "../../../kinds/records/schema/fields.ts";
import { entityKind } from "../../../sources/declaration.ts";
import { instanceRef, refOf } from "../refs.ts";

export const instanceKind = z.enum(["personal", ...entityKind.exclude(["person"]).options]);
export const sensitivity = z.enum(["public", "internal", "confidential", "private", "restricted"]);

/** Whose ledger this is. */
export const stateInstance = z.strictObject({
  id: z.string(),
  instance_ref: instanceRef,
  kind: instanceKind,
  display_name: z.string(),
  runtime_root: z.string(),
  primary_entity_ref: refOf("entity"),
  entity_kind: entityKind,
  governance_refs: texts,
  sensitivity_default: sensitivity,
  created_at: time,
  updated_at: time,
});
export type Instance = z.output<typeof stateInstance>;

/** What a person here says about a subject of another instance. There is no effect that hides. */
export const subjectNote = z.object({
  instance_ref: z.string(),
  subject_ref: z.string(),
  effect: z.enum(["demote", "explain"]),
  text: z.string(),
});
export type SubjectNote = z.output<typeof subjectNote>;
