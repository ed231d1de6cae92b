import { appendVersion, type Version } from "../../review/versions.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { STATE } from "../records/collections.ts";
import type { Current } from "../records/read.ts";
import { keepJson } from "../records/save.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";

export type Fact = Current<MemoryEntry>;

export function isInUse({ status }: MemoryEntry): boolean {
  return status !== "superseded" && status !== "rejected";
}

export function isAlwaysTold({ layer }: MemoryEntry): boolean {
  return layer === "foundation";
}

/** Appends the version that takes a fact out of use. Only a person's act may lead here. */
export function retire(
  action: Action,
  fact: Fact,
  marks: Partial<MemoryEntry>,
  judgment?: Version["payload"]["judgment"],
) {
  const version = retirementOf(action, fact, marks);
  return appendVersion(action, { ...version, kind: STATE, evidence: [], judgment });
}

export function retirementOf(
  action: Action,
  { value, version, heads, body }: Fact,
  marks: Partial<MemoryEntry> = {},
) {
  const retired = { ...value, status: "rejected", ...marks };
  const content = { body: keepJson(action, retired), madeFrom: [body] };
  return { subject: version.subject, parents: heads, content };
}
