import type * as z from "zod";
import { headIdsOf } from "../../review/versions.ts";
import type { TextRef } from "../../store/ledger/content.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { describeRequest, type Request } from "./change.ts";
import { subjectOf, type Values } from "./collections.ts";
import { startingPoint } from "./merge.ts";
import { readCurrent } from "./read.ts";
import { patched, protectedFieldsIn, withUnusedId } from "./record.ts";
import { type MemoryEntry, memoryEntry } from "./schema/memory.ts";
import type { Objection } from "./schema/output.ts";
import { type JournalEntry, stateRecord } from "./schema/record.ts";

type Editable = "record" | "memory" | "action";

interface Edit<Value = Values[Editable]> {
  subject: string;
  parents: string[];
  base?: TextRef;
  value?: Value;
  journal: JournalEntry[];
}

/** What some requests would make of the current versions, worked out before anything is written. */
export class Draft {
  readonly requests: Request[] = [];
  readonly #action: Action;
  readonly #read = new Map<string, Edit>();
  readonly #changed = new Set<Edit>();

  constructor(action: Action) {
    this.#action = action;
  }

  get edits(): Edit[] {
    return [...this.#changed];
  }

  /** Takes the request on top of those before it, and says what is wrong with it. */
  async add(request: Request): Promise<Objection[]> {
    this.requests.push(request);
    const faults = await this.#apply(request);
    return faults.map((reason) => ({ ...describeRequest(request), reason }));
  }

  async #apply(request: Request): Promise<string[]> {
    switch (request.type) {
      case "state":
        return this.#patch(request.entry, request.startsFrom);
      case "promotion":
        await this.#promote(request.memories, request.entry);
        return this.#patch(request.entry);
      case "memory":
        return this.#remember(request.memory);
      case "action":
        this.#set(await this.#open("action", request.action.id), request.action);
        return request.action.risk === "forbidden" ? ["Its risk is forbidden."] : [];
    }
  }

  async #patch(given: JournalEntry, startsFrom?: Values["record"]): Promise<string[]> {
    const edit = await this.#open("record", given.state_object_id);
    const id = given.state_object_id;
    const start = this.#changed.has(edit)
      ? undefined
      : await startingPoint(this.#action.workspace, id);
    const unset = start?.disputed.filter((field) => !Object.hasOwn(given.state_patch, field)) ?? [];
    if (unset.length > 0) {
      const way = `Set that too, or first settle it with \`state resolve ${id}\`.`;
      return [`The competing versions of ${id} disagree on ${unset.join(", ")}. ${way}`];
    }
    const before = start?.merged ?? edit.value ?? startsFrom;
    if (!before) return [`There is no record ${given.state_object_id}.`];
    const fields = protectedFieldsIn(given.state_patch);
    if (fields.length > 0) return [`Protected fields cannot be patched: ${fields.join(", ")}.`];
    const entry = withUnusedId(before, given);
    const after = patched(before, entry);
    const faults = faultsOf(stateRecord, after, "record");
    if (faults.length > 0) return faults;
    edit.journal.push(entry);
    this.#set(edit, after);
    return [];
  }

  async #promote(ids: string[], { state_object_id, created_at }: JournalEntry): Promise<void> {
    const marks = { promotion_target_ref: state_object_id, updated_at: created_at };
    for (const id of ids) await this.#mark(id, { ...marks, promotion_status: "promoted" });
  }

  async #remember(memory: MemoryEntry): Promise<string[]> {
    const { id, supersedes_ref, created_at, updated_at = created_at } = memory;
    const edit = await this.#open("memory", id);
    const isRetired = edit.value?.supersedes_ref === supersedes_ref;
    this.#set(edit, memory);
    if (supersedes_ref && supersedes_ref !== id && !isRetired) {
      await this.#mark(supersedes_ref, { status: "superseded", superseded_by_ref: id, updated_at });
    }
    return faultsOf(memoryEntry, memory, "fact");
  }

  /** A ref may name an entry that was never stored here; there is then nothing to mark. */
  async #mark(id: string, marks: Partial<MemoryEntry>): Promise<void> {
    const edit = await this.#open("memory", id);
    if (edit.value) this.#set(edit, { ...edit.value, ...marks });
  }

  async #open<Name extends Editable>(collection: Name, id: string): Promise<Edit<Values[Name]>> {
    const subject = subjectOf(collection, id);
    if (!this.#read.has(subject)) {
      const { workspace } = this.#action;
      this.#action.guard(subject);
      const parents = headIdsOf(workspace.db, subject);
      const { body: base, value } = (await readCurrent(workspace, collection, id)) ?? {};
      this.#read.set(subject, { subject, parents, base, value, journal: [] });
    }
    return this.#read.get(subject) as Edit<Values[Name]>;
  }

  #set<Value extends Values[Editable]>(edit: Edit<Value>, value: Value): void {
    edit.value = value;
    this.#changed.add(edit);
  }
}

function faultsOf(schema: z.ZodType, value: unknown, noun: string): string[] {
  const issues = schema.safeParse(value).error?.issues.slice(0, 5) ?? [];
  return issues.map(
    ({ path, message }) => `The ${noun} would be invalid at ${path.join(".")}: ${message}.`,
  );
}
