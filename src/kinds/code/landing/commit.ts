import { join } from "node:path";
import { unless } from "../../../base/errors.ts";
import { askGit } from "../../../base/git.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import { blobSizes } from "../blobs.ts";
import { quotedPath } from "../paths.ts";
import { type EntryChange, isBlob } from "../raw-diff.ts";
import type { FileChange } from "../schema.ts";
import { type Git, run } from "../scratch.ts";
import { inFolder, type Worktree } from "../worktree.ts";
import type { Version } from "./sources.ts";

/** `fast-import` wants a ref to build on. It is reset at the end, and so never written. */
const UNWRITTEN_REF = "refs/countersign/landing";

export interface Draft {
  message: string;
  changes: EntryChange<Version>[];
}

/** The user's repository, for writing. A hook could alter the files, so none runs. */
export function withoutHooks({ root }: Worktree, scratch: string): Git {
  const settings = [`core.hooksPath=${join(scratch, "hooks")}`, "core.fsmonitor="];
  return { ...inFolder(root), args: settings.flatMap((setting) => ["-c", setting]) };
}

/** Writes one commit on another, from the ledger. No ref, index or working file changes. */
export async function writeCommits(
  repository: Git,
  ledger: Ledger,
  parent: string | null,
  drafts: Draft[],
): Promise<string[]> {
  const line = async (...args: string[]) => String(await run(repository, args)).trim();
  const [author, committer, signs] = await Promise.all([
    line("var", "GIT_AUTHOR_IDENT"),
    line("var", "GIT_COMMITTER_IDENT"),
    askGit(["config", "--type=bool", "commit.gpgSign"], repository),
  ]);
  const stream: Buffer[] = [];
  const say = (text: string) => stream.push(Buffer.from(`${text}\n`));
  const data = (bytes: Buffer) => stream.push(Buffer.from(`data ${bytes.length}\n`), bytes);
  for (const [index, { message, changes }] of drafts.entries()) {
    say(`commit ${UNWRITTEN_REF}\nmark :${index + 1}\nauthor ${author}\ncommitter ${committer}`);
    data(Buffer.from(message));
    if (index === 0 && parent) say(`from ${parent}`);
    for (const { path, after } of changes) if (!after) say(`D ${quotedPath(path)}`);
    for (const { path, after } of changes) {
      if (!after) continue;
      const bytes = after.bytes ?? (after.content && (await ledger.bytes(after.content)));
      say(`M ${after.mode} ${bytes ? "inline" : after.oid} ${quotedPath(path)}`);
      if (bytes) data(Buffer.from(bytes));
    }
    say(`\nget-mark :${index + 1}`);
  }
  say(`reset ${UNWRITTEN_REF}\n\ndone`);
  const command = ["-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done"];
  const commits = String(await run(repository, command, Buffer.concat(stream))).match(/\w+/g) ?? [];
  if (signs !== "true") return commits;

  const signed: string[] = [];
  for (const [index, commit] of commits.entries()) {
    const below = signed.at(-1) ?? parent;
    const args = ["commit-tree", "-S", ...(below ? ["-p", below] : []), `${commit}^{tree}`];
    signed.push(String(await run(repository, args, drafts[index]?.message)).trim());
  }
  return signed;
}

/**
 * The ledger lacks the bytes of a file that is too large or in Git LFS. This takes them from any
 * worktree that has them, and returns the paths that none has.
 */
export async function gatherLargeFiles(repository: Git, files: FileChange[]): Promise<string[]> {
  const large = files.flatMap(({ path, after, filter }) =>
    isBlob(after) && (!after.content || filter === "lfs") ? { ...after, path } : [],
  );
  if (large.length === 0) return [];
  const [known, roots] = [await blobSizes(repository, large), await worktreeRoots(repository)];
  const missing: string[] = [];
  for (const { path, oid } of large.filter((each) => !known.has(each.oid))) {
    let isFound = false;
    for (const cwd of roots) {
      const writing = run({ ...repository, cwd }, ["hash-object", "-w", "--", path]);
      isFound = String(await unless(["GIT_FAILED", "GIT_MISSING"], writing)).trim() === oid;
      if (isFound) break;
    }
    if (!isFound) missing.push(path);
  }
  return missing;
}

export async function worktreeRoots(repository: Git): Promise<string[]> {
  const listed = String(await run(repository, ["worktree", "list", "--porcelain", "-z"]));
  return listed.match(/(?<=(?:^|\0)worktree )[^\0]+/g) ?? [];
}
