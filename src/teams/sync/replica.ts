import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import type { SignedEvent } from "../../store/ledger/event.ts";
import type { Content } from "../../store/log/port.ts";
import { withoutFolders } from "../../store/workspace/local-paths.ts";
import type { Call } from "../../store/workspace/workspace.ts";

/** An event as it travels: the id that it is filed under, and JSON that nobody has checked yet. */
export const copy = z.object({ id: z.string(), text: z.string() });
export type Copy = z.output<typeof copy>;
/** A copy, or the event in it where the origin had to parse that anyway. Both are unchecked. */
export type Offer = Copy | SignedEvent;

/** Whoever waits for an exchange. */
export type Observer = Partial<Pick<Call, "signal" | "report">>;

export type Ids = Pick<ReadonlySet<string>, "has">;

export interface Page {
  copies: readonly Offer[];
  /** Reading from here leaves out this page and those before it. Not every page has one. */
  cursor?: string;
  /** How many events there are to read in all, where that is known. */
  total?: number;
}

/** Where events and content come from. Nothing that it gives is taken on trust. */
export interface Origin {
  /** Safe to print. It becomes the arrival stamp of what it brings. */
  name: string;
  /** All that it gained after a cursor, or everything. It may leave out the `unwanted` ids. */
  read(cursor?: string, unwanted?: Ids): AsyncIterable<Page> | Iterable<Page>;
  /**
   * `read` has refused a newer format before its first page, and gives erasures first, in pages of
   * their own. Without this, a transfer reads twice.
   */
  givesErasuresFirst?: true;
  /** Those of the hashes that it holds, as stored. */
  contents(hashes: readonly string[]): AsyncIterable<Content> | Iterable<Content>;
}

/** An origin's name as the ledger keeps it. The hash tells two folders of one name apart. */
export function arrivalStamp(origin: string): string {
  const short = withoutFolders(origin.replace(/^(file:\/\/|\w+:(?!\/\/))(?=\/)/, ""));
  return short === origin ? origin : `${short} (${sha256(origin).slice(0, 8)})`;
}

/** A place that holds a ledger: a store, a folder, a git remote or a server. */
export interface Replica extends Origin {
  /** Whether it still holds all that it did when it gave out the cursor. */
  knows(cursor: string): Promise<boolean>;
  /** A bundle may hold several copies of an event, of which the last has most signatures. */
  find(ids: readonly string[]): Promise<Offer[]>;
  lacks(hashes: readonly string[]): Promise<string[]>;
  putContent(contents: readonly Content[]): Promise<void>;
  /** Checked events: new ones, or ones that it holds and that have gained signatures. */
  putEvents(events: readonly SignedEvent[], from: string): Promise<Partial<Findings>>;
  /** Removes erased content, where the replica has no `compact` of its own. */
  dropContent?(hashes: readonly string[]): Promise<unknown>;
  /** Makes the writes so far durable. `REMOTE_MOVED` says that they must be made again. */
  publish?(): Promise<void>;
  close?(): Promise<void>;
}

const problem = z.object({
  code: z.enum([
    "EVENT_INVALID",
    "EVENT_ALTERED",
    "SIGNATURE_INVALID",
    "CONTENT_MISSING",
    "CONTENT_CORRUPT",
  ]),
  message: z.string(),
  eventId: z.string(),
});
export type Problem = z.output<typeof problem>;

export const findings = z.object({
  conflicts: z
    .array(z.object({ eventId: z.string(), with: z.string() }))
    .describe("Different facts under one key; both are kept"),
  problems: z.array(problem).describe("Events that were left behind, and why"),
});
export type Findings = z.output<typeof findings>;
