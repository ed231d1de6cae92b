import type * as z from "zod";
import type { Report } from "../../base/progress.ts";
import type { BytesRef, TextRef, TreeRef } from "../ledger/content.ts";
import type { LedgerEvent } from "../ledger/event.ts";
import type { HeldEvent } from "../ledger/held.ts";
import type { Ledger, Signer } from "../ledger/ledger.ts";
import type { Batch } from "../log/port.ts";
import type { JudgeFor } from "../views/judge.ts";
import type { Snapshot } from "../views/snapshot.ts";
import type { IndexEntry } from "../views/text-index.ts";
import type { CoreView, View } from "../views/view.ts";
import type { Views } from "../views/views.ts";
import type { Acting } from "./actor.ts";
import type { LandingStatus, Overlap } from "./landing-status.ts";
import type { InPlace } from "./log-in-place.ts";
import type { Place } from "./place.ts";
import type { PasskeyPrompt, PasskeySigner, TrustSource } from "./trust.ts";

// What the store gives a feature, and what a feature declares. Each refers to the others.

/** An open store: all that an operation works on. */
export interface Workspace
  extends InPlace,
    Pick<Services, "catalogue" | "loadKind" | "coreViews" | "trust" | "passkeySigner"> {
  place: Place;
  ledger: Ledger;
  /** Where the views are read. Each operation has its own; outside one it is `views.latest`. */
  db: Snapshot;
  views: Views;
  watchers: readonly Watcher[];
  /** Another store, with the same features, keys and trust. */
  openBeside(store: string): Promise<Workspace>;
  close(): Promise<void>;
}

/** What the layers above supply. Each loads on demand, so that a quick read stays quick. */
export interface Services {
  catalogue: () => Promise<Catalogue>;
  /** A kind of the catalogue, where it can load without the rest. */
  loadKind?: (name: string) => Promise<SubjectKind> | undefined;
  coreViews: readonly CoreView[];
  trust: TrustSource;
  sign: Signer;
  /** Nothing, where this call is asked for no passkey. */
  passkeySigner: (call: Call) => Promise<PasskeySigner | undefined>;
  /** Says which events count, where they enter the views. */
  judgeFor: (catalogue: Services["catalogue"]) => JudgeFor;
  watchers?: readonly Watcher[];
}

/** Declared once; the CLI, HTTP and every other door are built from the declaration. */
export interface Operation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> {
  name: Name;
  summary: string;
  /** `read` changes nothing, `write` is open to agents too, and `person` is a person's act. */
  access: "read" | "write" | "person";
  /**
   * The least role of a token that may call it on a shared server, where `access` does not say so.
   * A write needs `reviewer` if it spends what is the server's, such as its models or its time.
   */
  role?: "federation" | "reviewer";
  /** A read that answers every caller alike, so a door need not find out who that is. */
  anonymous?: true;
  /** It takes paths or commands of the caller's machine, so it is not offered over HTTP. */
  local?: true;
  /** It reads or writes files of the project, so a shared server refuses it. */
  usesFiles?: true;
  /** It reads `call.body`, in one of these media types, and is safe to repeat with no request id. */
  streams?: readonly string[];
  /** It rewrites or inspects the views themselves, so it gets no snapshot and catches up by itself. */
  maintainsViews?: true;
  /** It reads no view for a lone event that it has just recorded, so a server may fold that after its reply. */
  answersFromEvents?: true;
  /** No door redacts its result: it sees to that itself, or gives only ids and signed events. */
  redactsItself?: true;
  input: Input;
  output: Output;
  run(call: Call, input: z.output<Input>): Promise<z.output<Output>>;
}

/** What a door knows of a request. */
export interface Caller extends Acting {
  workspace: Workspace;
  cwd: string;
  /** Two conversations of one agent are two authors. `key` tells them apart in any store. */
  conversation?: { key: string; client: string; id?: string; model?: string; prompt?: string };
  /** Makes a write safe to repeat. It is never stored. */
  requestId?: string;
  signal?: AbortSignal;
  /** Takes a line of progress or a warning, for whoever is watching. */
  report?: Report;
  /** Runs work once the reply is sent, where the door outlives its reply. */
  afterReply?: (work: () => Promise<void>) => void;
  /** Refuses an operation that this caller's token does not cover. */
  admit?: (operation: Operation) => void;
  /** Refuses to go on once the caller's token has been revoked or has expired. */
  reauthenticate?: () => Promise<unknown>;
  /** How this one request reaches the person's passkey, where its door can. */
  passkeyPrompt?: PasskeyPrompt;
  /** For an operation that `streams`. */
  body?: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface Call extends Caller {
  requestId: string;
  signal: AbortSignal;
  report: Report;
  body: NonNullable<Caller["body"]>;
  /** Tells a repeat of this request from another under the same id. Set when the caller gave one. */
  requestDigest?: string;
  /** Told when something of this request is in the ledger. */
  onStored?: () => void;
}

/** What an actor does in one request: a write whose keys and salts follow from the request id. */
export interface Action {
  call: Call;
  workspace: Workspace;
  conditions: Pick<Batch, "lease" | "cursor">;
  guard(...tags: string[]): void;
  bytes: (bytes: Uint8Array) => Promise<BytesRef>;
  tree: (node: unknown) => TreeRef;
  text: (text: string | Uint8Array) => TextRef;
  /** A fresh id for a subject that this action starts. */
  newSubject(): string;
  record<Payload>(
    type: EventType<Payload>,
    subject: string,
    payload: NoInfer<Payload>,
    options?: { actor?: string },
  ): LedgerEvent<Payload>;
}

/** What all features declare, apart from operations. */
export interface Catalogue {
  events: readonly EventType[];
  /** All of them, for a rebuild. A read names the ones that it needs. */
  views(): Promise<readonly View[]>;
  kinds: readonly SubjectKind[];
  indexers: readonly Indexer[];
}

/** Puts subjects into the memory index. Raise that view's version when one changes its meaning. */
export interface Indexer {
  /** The groups that its entries are in. */
  groups: readonly string[];
  /** The types of the events that may change their subject's entries. */
  types: readonly string[];
  /** The views that its readers need too, which a bulk write folds along with the index. */
  readWith?(workspace: Workspace): View[];
  /** They replace those that it gave before. Nothing for a subject that it never gave any for. */
  entriesOf(workspace: Workspace, subject: string): Promise<IndexEntry[] | undefined>;
}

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
  /** It needs a trusted key, but is too frequent and too slight to need a passkey. */
  withoutPasskey?: true;
  /** `gate` reads it, so its signature is checked as those of a person's acts are. */
  gates?: true;
  /** Its words for search, the headline first. By default, all text that the payload names. */
  searchText?(event: LedgerEvent<Payload>, workspace: Workspace): Promise<string>;
  /** One line for the stream. By default, the first text that the payload names. */
  headline?(event: LedgerEvent<Payload>, workspace: Workspace): Promise<string>;
}

/**
 * All that the review loop needs from a kind of subject. `Change` is what a revision asks for,
 * and `Content` what a version holds; both are payloads, so they name their text by ref.
 */
export interface SubjectKind<Change = unknown, Content = unknown> {
  name: string;
  change: z.ZodType<Change>;
  /** The change as a patch, for a terminal or a pipe. A `brief` one may leave out what it reports. */
  diff(call: Call, change: Change, brief?: boolean): Promise<Uint8Array>;
  /** What differs from an earlier revision. Without it, the loop compares what `locate` gives. */
  diffSince?(call: Call, change: Change, since: Since, brief?: boolean): Promise<Uint8Array>;
  /**
   * The text that a comment's lines refer to (`null` where there are no lines), and the file's
   * own spelling of its path. Refuses a place that the change does not have.
   */
  locate(
    call: Pick<Call, "workspace" | "cwd" | "admit">,
    change: Change,
    at: { path?: string; side?: Side },
  ): Promise<Located>;
  /** For a change to files. With it, the loop follows renames, and sees one change in another. */
  files?(workspace: Workspace, change: Change): Promise<ChangedFile[]>;
  /** Whether `land` can commit it once it is accepted. */
  canLand?(change: Change): boolean;
  /** For a kind whose accepted changes have yet to be committed. */
  landing?: {
    /** The accepted proposals that have not landed, in order, and the branch that `land` would move. */
    toLand(call: Call): Promise<{ ids: string[]; branch: string | null }>;
    overlaps(workspace: Workspace, proposalIds: string[]): Promise<Map<string, Overlap[]>>;
    statusOf(call: Call, proposalId: string): Promise<LandingStatus>;
    isSpent(call: Call, revisionId: string): Promise<boolean>;
  };
  /** The ids of the accepted revisions that fall with this one when it is rejected. */
  overruledBy?(call: Call, revisionId: string): Promise<string[]>;
  /** The decisions on the same work that a new one with this value goes against. */
  opposedBy?(workspace: Workspace, revisionId: string, value: string): Promise<{ id: string }[]>;
  /** What a reader is told to use next, so that no door has to know the kinds. */
  steps?: Steps;
  /** What an id or a name stands for, as an agent needs it to propose an edit. */
  read?(caller: Caller, target: Target): Promise<Reading | undefined>;
  searchText(workspace: Workspace, change: Change): Promise<string>;
  /** What facts and rejections are matched against. Without it, they are against `searchText`. */
  gist?(workspace: Workspace, change: Change): Promise<Gist>;
  /** For kinds whose versions live in the ledger. Those of code live in git. */
  versions?: {
    /** Anyone may save a version with no decision. Otherwise only a trusted person's counts. */
    savedFreely?: true;
    content: z.ZodType<Content>;
    /** What accepting the change appends. The loop refuses unless the parents are the heads. */
    apply(action: Action, change: Change, proposalId: string): Promise<NextVersion<Content>[]>;
    /** A version in words, its title on the first line. */
    text(workspace: Workspace, content: Content): Promise<string>;
    /** It is for one reader only, so it goes to no embeddings endpoint. */
    isPrivate?(workspace: Workspace, content: Content): Promise<boolean>;
  };
}

export type Side = "before" | "after";

export interface Steps {
  /** Commands that take an id: to read a revision (`diff` by default), revise, and apply a suggestion. */
  read?: string;
  revise?: string;
  applySuggestion?: string;
  /** The MCP tool that revises a proposal. */
  reviseTool: string;
  /** What an agent may do once it is accepted. */
  onceAccepted?: string;
}

/** A subject or one of its versions, or a name that is no id in the ledger. */
export type Target = { subject: string } | { version: string } | { name: string };

export interface Reading {
  about: object;
  content: string | object;
}

/** The earlier revision that a comparison starts from. */
export interface Since {
  revision: string;
  /** Of that revision and those before it, only what the caller read is left out. */
  onlyRead: boolean;
}

export interface Gist {
  /** Empty where only the proposal's title puts the change in words. */
  text: string;
  paths: string[];
  /** For a change to code. */
  edits?: { removed: string; added: string }[];
  /** Code that it quotes. */
  cited?: string;
}

export interface Located {
  path?: string;
  side: Side;
  text: string | null;
}

export interface ChangedFile {
  path: string;
  oldPath: string | null;
  /** Equal where the file ends up the same; `null` if it is deleted. */
  outcome: string | null;
  /** Empty on the side where the file does not exist, and `null` if it is not text. */
  text(side: Side): Promise<string | null>;
}

export interface NextVersion<Content = unknown> {
  subject: string;
  parents: string[];
  /** `null` takes the subject out of use, as undoing its first version does. */
  content: Content | null;
}

/**
 * Drafts the revisions that nobody proposes: for a subject that has gone stale, or one that review
 * keeps calling for. It appends nothing: a draft is listed and read like any
 * revision, and is recorded only together with the first event that refers to it.
 */
export interface Watcher {
  /** The author of its drafts. */
  actor: string;
  /** By subject: among those given, or else among all. */
  stale?(workspace: Workspace, among?: readonly string[]): Promise<Map<string, Staleness>>;
  /** All that apply now, or those whose proposal or revision has an id that starts so. */
  drafts(workspace: Workspace, idPrefix?: string): Promise<DraftRevision[]>;
  /**
   * The versions that a decision on one of its revisions appends; a rejection may have some too.
   * Without it, a draft that was recorded is a proposal like any other.
   */
  apply?: (action: Action, answer: Answer) => Promise<NextVersion[]>;
}

export interface Staleness {
  reason: string;
  /** The proposal that asks a person to reconfirm it, while one is open. */
  proposalId: string | null;
}

export interface DraftRevision {
  proposalId: string;
  /** Null until it is first loaded. */
  revisionId: string | null;
  kind: string;
  /** Its place among the drafts. */
  order: number;
  /** Drafts that are loaded at once share their work. Nothing, if it is no longer due. */
  load(): Promise<HeldEvent | undefined>;
}

export interface Answer {
  proposalId: string;
  change: unknown;
  accepted: boolean;
}
