import type * as z from "zod";
import type { LedgerEvent } from "../ledger/event.ts";
import type { View } from "../views/view.ts";
import type { SubjectKind } from "./kind.ts";
import type { Operation } from "./operation.ts";
import type { Workspace } from "./workspace.ts";

/** What one folder adds to the product. */
export interface Feature {
  events: readonly EventType[];
  views: readonly View[];
  kinds: readonly SubjectKind[];
  operations: readonly Operation[];
}

export type Catalogue = Omit<Feature, "operations">;

export interface EventType<Payload = unknown> {
  type: string;
  /** Ids, refs, numbers and fixed words only: free text and paths are content. */
  payload: z.ZodType<Payload>;
  /** Checks the part of the payload that a kind of subject defines. An unknown kind fits. */
  fitsKind?(payload: Payload, catalogue: Catalogue): boolean;
  /** The word for it in lists and search results. */
  noun(event: LedgerEvent<Payload>): string;
  /** What writes may guard it by, besides its subject, whether it is written here or arrives. */
  tags?(payload: Payload): readonly (string | undefined)[];
  /** Search then lists the subject once, not each of these events. */
  standsForSubject?: true;
  /** Whether it exercises a person's authority, and so counts only from a key trusted for that. */
  needsAuthority?(event: LedgerEvent<Payload>, catalogue: Catalogue): boolean;
  /** `gate` reads it, so its signature is checked as those of a person's acts are. */
  gates?: true;
  /** Its words for search, the headline first. By default, all text that the payload names. */
  searchText?(event: LedgerEvent<Payload>, workspace: Workspace): Promise<string>;
  /** One line for the stream. By default, the first text that the payload names. */
  headline?(event: LedgerEvent<Payload>, workspace: Workspace): Promise<string>;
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
