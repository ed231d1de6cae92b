import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { keepJson } from "../../kinds/records/save.ts";
import { unreplaced } from "../../review/settle.ts";
import { textRef } from "../../store/ledger/content.ts";
import { eventId } from "../../store/ledger/event.ts";
import { selectEvents } from "../../store/views/events.ts";
import { defineEvent, type EventOf } from "../../store/workspace/feature.ts";
import type { Action, Workspace } from "../../store/workspace/workspace.ts";
import { nameIn } from "./refs.ts";
import { capabilityPack } from "./schema/capability-pack.ts";
import { federationPack } from "./schema/federation-pack.ts";
import { stateInstance, subjectNote } from "./schema/instance.ts";

const formats = z.object({
  instance: stateInstance,
  capability_pack: capabilityPack,
  federation_pack: federationPack,
  subject_note: subjectNote,
});
type Values = z.output<typeof formats>;
type Kind = keyof Values;
const schemas: { [Name in Kind]: z.ZodType<Values[Name]> } = formats.shape;

/** One revision of what a person declared. With no `declaration`, it takes back what it replaces. */
export const declared = defineEvent({
  type: "instance.declared",
  payload: z.object({
    kind: formats.keyof(),
    replaces: z.array(eventId),
    declaration: textRef.optional(),
  }),
  noun: ({ payload }) => payload.kind.replace("_", " "),
  standsForSubject: true,
  needsAuthority: () => true,
  async headline({ subject, payload: { kind, declaration } }) {
    const name = kind === "federation_pack" ? ` ${nameIn(subject)}` : "";
    return `${declaration ? "Declared" : "Removed"} the ${kind.replace("_", " ")}${name}`;
  },
});
type Revision = EventOf<typeof declared>;

export interface Declaration<Value> {
  value: Value;
  revision: string;
  /** Another revision competes with it, until a person declares it again. */
  disputed: boolean;
}

/** Those whose content is unavailable, or not of its format, count as not declared. */
export async function readDeclarations<Name extends Kind>(workspace: Workspace, kind: Name) {
  const subjects = new Map<string, Revision[]>();
  for (const head of headsOf(workspace, kind))
    subjects.set(head.subject, [...(subjects.get(head.subject) ?? []), head]);

  const found: Declaration<Values[Name]>[] = [];
  for (const heads of subjects.values()) {
    const head = heads.find(({ payload }) => payload.declaration);
    const value = head && (await valueIn(workspace, kind, head));
    if (head && value) found.push({ value, revision: head.id, disputed: heads.length > 1 });
  }
  return found;
}

/** Replaces every head, and records nothing if the only one says the same. */
export async function declare<Name extends Kind>(
  action: Action,
  kind: Name,
  name: string,
  value: Values[Name] | undefined,
): Promise<Revision> {
  const subject = `${kind}:${name}`;
  action.guard(subject);
  const heads = headsOf(action.workspace, kind).filter((head) => head.subject === subject);
  const [only, other] = heads;
  const asStored = value && JSON.parse(JSON.stringify(value));
  if (only && !other && value) {
    if (isDeepStrictEqual(await valueIn(action.workspace, kind, only), asStored)) return only;
  }
  return action.record(declared, subject, {
    kind,
    replaces: heads.map(({ id }) => id),
    declaration: value && keepJson(action, value),
  });
}

function headsOf({ db }: Workspace, kind: Kind): Revision[] {
  const revisions = selectEvents<Revision["payload"]>(
    db,
    "WHERE type = ? AND counts AND payload ->> 'kind' = ? ORDER BY subject, id",
    declared.type,
    kind,
  );
  return unreplaced(revisions, ({ payload }) => payload.replaces);
}

async function valueIn<Name extends Kind>({ ledger }: Workspace, kind: Name, head: Revision) {
  return schemas[kind].safeParse(await ledger.findJson(head.payload.declaration)).data;
}
