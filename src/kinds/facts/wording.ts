import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import type { Revision } from "../../review/events.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { type Request, stateChange } from "../records/change.ts";
import { movedIn } from "../records/compare.ts";
import { Draft } from "../records/draft.ts";
import { asTitle, changeOf } from "../records/propose.ts";
import { readCurrent } from "../records/read.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import { isInUse } from "./retire.ts";

/** The same words are the same fact, so saying them again renews it and does not add another. */
export function worded(text: string) {
  const key = sha256(plain(text).toLowerCase()).slice(0, 12);
  return { id: `fact.${key}`, memory_key: key, summary: asTitle(text), content: text.trim() };
}

export function newFact(text: string, actor: string): MemoryEntry {
  return {
    ...worded(text),
    evidence_refs: [],
    agent_ref: actor,
    memory_type: "domain_observation",
    layer: "active",
    promotion_status: "proposed",
    confidence: 1,
    created_at: new Date().toISOString(),
  };
}

/** Spacing and a final full stop are no part of the wording. Letter case is. */
export function plain(text: string): string {
  return text.trim().normalize().replace(/\s+/g, " ").replace(/\.$/, "");
}

/** The revision's change with its fact in other words. A fact in use is replaced by the new one. */
export async function reworded(
  action: Action,
  revision: Revision,
  entry: MemoryEntry,
  text: string,
) {
  const { workspace } = action;
  const proposed = stateChange.parse(revision.payload.change);
  if (movedIn(workspace.db, proposed).length > 0) {
    const hint = "Nothing was changed. Propose the new wording as a fact of its own.";
    fail("STALE_BASE", "The fact changed after this was proposed.", hint);
  }
  const words = worded(text);
  // An id that a model chose does not follow from the words.
  const { id, memory_key } = entry.id.startsWith("fact.") ? words : entry;
  const current = await readCurrent(workspace, "memory", entry.id);
  const replaces = id !== entry.id && current && isInUse(current.value);
  const memory = {
    ...entry,
    ...words,
    id,
    memory_key,
    ...(replaces && { supersedes_ref: entry.id }),
  };

  const draft = new Draft(action);
  for (const request of (await workspace.ledger.findJson<Request[]>(proposed.requests)) ?? []) {
    const isTheFact = request.type === "memory" && request.memory.id === entry.id;
    if (!isTheFact || replaces) await draft.add(request);
    if (isTheFact) await draft.add({ ...request, memory });
  }
  return { entry: memory, amended: changeOf(action, draft) };
}
