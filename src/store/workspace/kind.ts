import type * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Action } from "./action.ts";
import type { Call, Caller } from "./operation.ts";
import type { Workspace } from "./workspace.ts";

export type Side = "before" | "after";

/**
 * All that the review loop needs from a kind of subject. `Change` is what a revision asks for,
 * and `Content` what a version holds; both are payloads, so they name their text by ref.
 */
export interface SubjectKind<Change = unknown, Content = unknown> {
  name: string;
  change: z.ZodType<Change>;
  /** The change as a patch, for a terminal or a pipe. */
  diff(call: Call, change: Change): Promise<Uint8Array>;
  /** What differs from an earlier revision. Without it, the loop compares what `locate` gives. */
  diffSince?(call: Call, change: Change, since: Since): Promise<Uint8Array>;
  /**
   * The text that a comment's lines refer to (`null` where there are no lines), and the file's
   * own spelling of its path. Refuses a place that the change does not have.
   */
  locate(
    call: Pick<Call, "workspace" | "cwd">,
    change: Change,
    at: { path?: string; side?: Side },
  ): Promise<Located>;
  /** For a change to files. With it, the loop follows renames, and sees one change in another. */
  files?(workspace: Workspace, change: Change): Promise<ChangedFile[]>;
  /** Whether `land` can commit it once it is accepted. */
  canLand?(change: Change): boolean;
  /** The ids of the accepted revisions that fall with this one when it is rejected. */
  overruledBy?(call: Call, revisionId: string): Promise<string[]>;
  /** What a reader is told to use next, so that no door has to know the kinds. */
  steps?: Steps;
  /** What an id or a name stands for, as an agent needs it to propose an edit. */
  read?(caller: Caller, target: Target): Promise<Reading | undefined>;
  searchText(workspace: Workspace, change: Change): Promise<string>;
  /** For kinds whose versions live in the ledger. Those of code live in git. */
  versions?: {
    /** Anyone may save a version with no decision. Otherwise only a trusted person's counts. */
    savedFreely?: true;
    content: z.ZodType<Content>;
    /** What accepting the change appends. The loop refuses unless the parents are the heads. */
    apply(action: Action, change: Change, proposalId: string): Promise<NextVersion<Content>[]>;
    /** A version in words, its title on the first line. */
    text(workspace: Workspace, content: Content): Promise<string>;
  };
}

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
  return (await workspace.catalogue()).kinds.find((kind) => kind.name === name);
}
