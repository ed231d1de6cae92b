import { fail } from "../../base/errors.ts";
import type { LedgerEvent } from "../ledger/event.ts";
import type { Database, PlacedEvent, View } from "../views/view.ts";
import type { EventType, Operation, SubjectKind, Workspace } from "./workspace.ts";

/** What one folder adds to the product. */
export interface Feature {
  operations: readonly Operation[];
  views?: readonly View[];
}

export function defineEvent<Payload>(type: EventType<Payload>): EventType<Payload> {
  return type;
}

/** Tags do not travel, so each store works them out from the event's type. */
export function tagsOf(
  { type, subject, payload }: Pick<LedgerEvent, "type" | "subject" | "payload">,
  types: readonly EventType[],
): string[] {
  const declared = types.find((each) => each.type === type);
  const fits = declared?.tags && declared.payload.safeParse(payload).success;
  const tags = [subject, ...((fits && declared.tags?.(payload)) || [])];
  return [...new Set(tags)].filter((tag): tag is string => !!tag && !tag.includes("\0"));
}

export type EventOf<Type> = Type extends EventType<infer Payload> ? LedgerEvent<Payload> : never;

export function isOfType<Payload>(
  event: LedgerEvent | undefined,
  { type }: EventType<Payload>,
): event is LedgerEvent<Payload> {
  return event?.type === type;
}

export async function kindNamed(workspace: Workspace, name: string): Promise<SubjectKind> {
  return (
    (await findKind(workspace, name)) ??
    fail("NEWER_FORMAT", `This program knows no "${name}" subjects.`, "Upgrade Countersign.")
  );
}

/** For a kind that the caller typed. */
export async function requireKind(workspace: Workspace, name: string): Promise<void> {
  const names = (await workspace.catalogue()).kinds.map((kind) => kind.name);
  if (!names.includes(name))
    fail("INVALID_INPUT", `There is no kind "${name}".`, `The kinds are ${names.join(", ")}.`);
}

/** Nothing for a kind that only a newer program knows. */
export async function findKind(workspace: Workspace, name: string | null | undefined) {
  const alone = workspace.loadKind?.(name ?? "");
  return alone ?? (await workspace.catalogue()).kinds.find((kind) => kind.name === name);
}

/** A view's `types` and `fold`, where it takes the events of one type, one at a time. */
export function foldEach<Payload>(
  type: EventType<Payload>,
  apply: (db: Database, event: PlacedEvent<Payload>) => void,
): Pick<View, "types" | "fold"> {
  return {
    types: [type.type],
    fold: (events) => (db) => {
      for (const event of events) if (isOfType(event, type)) apply(db, event);
    },
  };
}
