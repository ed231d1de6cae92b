import { isDeepStrictEqual } from "node:util";
import { requireJson } from "../../base/json.ts";
import { limits, requireSize } from "../../base/limits.ts";
import { appendVersion, headIdsOf } from "../../review/versions.ts";
import type { TextRef } from "../../store/ledger/content.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import {
  type Collection,
  STATE,
  type StateContent,
  subjectOf,
  type Values,
} from "./collections.ts";
import { readCurrent } from "./read.ts";

export function keepJson(action: Action, value: unknown): TextRef {
  requireJson(value);
  const json = JSON.stringify(value);
  requireSize("The JSON", Buffer.byteLength(json), limits.documentBytes);
  return action.text(json);
}

/**
 * Makes the value current just as it is, with no review: only for a person's own act, or a trace.
 * Returns the head, which is the earlier one if that holds the same value.
 */
export async function saveAsIs<Name extends Collection>(
  action: Action,
  collection: Name,
  value: Values[Name],
) {
  const subject = subjectOf(collection, value.id);
  action.guard(subject);
  const current = await readCurrent(action.workspace, collection, value.id);
  if (current?.heads.length === 1 && isDeepStrictEqual(current.value, value))
    return current.version;
  const parents = headIdsOf(action.workspace.db, subject);
  return appendState(action, subject, parents, { body: keepJson(action, value), madeFrom: [] });
}

/** A version that a person appends with no review. With no content, it is a removal. */
export function appendState(
  action: Action,
  subject: string,
  parents: string[],
  content: StateContent | null,
) {
  return appendVersion(action, { subject, kind: STATE, parents, content, evidence: [] });
}
