import * as z from "zod";
import { bytesRef, textRef, treeRef } from "../../store/ledger/content.ts";

/** One side of a changed file. */
export const fileVersion = z.object({
  mode: z
    .enum(["100644", "100755", "120000", "160000"])
    .describe("File, executable, symlink, submodule"),
  oid: z.string().describe("Git's id for it, which a binary patch must name"),
  size: z.int(),
  hash: z.string().describe("SHA-256 of the bytes; for a submodule, its commit"),
  content: bytesRef.nullable().describe("Null for a submodule, and for a file over the size limit"),
});

export type FileVersion = z.output<typeof fileVersion>;

const hunk = z.object({
  before: z.int().positive().describe("The line at which it starts on that side"),
  after: z.int().positive(),
  signs: z.string().describe('One of " ", "-" and "+" for each row'),
});
export type Hunk = z.output<typeof hunk>;

export const fileChange = z.object({
  path: z.string(),
  oldPath: z.string().nullable().describe("Set for a rename"),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  binary: z.boolean(),
  generated: z.boolean().describe("A lock file, or the output of a tool"),
  filter: z.string().optional().describe("The git filter, such as lfs, whose output is stored"),
  additions: z.int(),
  deletions: z.int(),
  before: fileVersion.nullable(),
  after: fileVersion.nullable(),
  hunks: z
    .array(hunk)
    .optional()
    .describe("Set where only these are known. Each side's content is blank between them"),
});
export type FileChange = z.output<typeof fileChange>;

/** What a code revision holds. */
export const codeChange = z.object({
  files: treeRef,
  baseCommit: z.string().nullable().describe("Null in a repository with no commit yet"),
  headCommit: z.string().nullable().describe("HEAD at the time, or the end of the range"),
  forkCommit: z
    .string()
    .optional()
    .describe(
      "Where the base left the default branch, if it is not on it; a rebase keeps this one",
    ),
  drafts: textRef.optional().describe("Lines that its commits change and later work takes back"),
  stack: z.string().optional().describe("The subject of the events that order its stack"),
  staged: z.literal(true).optional().describe("It was taken from the index"),
  pullRequest: z
    .literal(true)
    .optional()
    .describe("It is merged on GitHub, and does not land here"),
  hunksOnly: z.literal(true).optional().describe("It was imported without whole files"),
});
export type CodeChange = z.output<typeof codeChange>;

export function canLand({ hunksOnly, pullRequest }: CodeChange): boolean {
  return !hunksOnly && !pullRequest;
}

/** Text that will be handed to a program, which cannot take a NUL. */
export const argument = z.string().refine((text) => !text.includes("\0"), "must not hold a NUL");
