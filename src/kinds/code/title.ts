import { askGit } from "../../base/git.ts";
import { limits } from "../../base/limits.ts";
import type { Capture } from "./capture.ts";
import { listPaths } from "./paths.ts";
import type { FileChange } from "./schema.ts";
import { inFolder, type Worktree } from "./worktree.ts";

const VERBS = { added: "Add", modified: "Change", deleted: "Delete", renamed: "Rename to" };

/** One commit lends its subject and several their branch; uncommitted work is named by its files. */
export async function defaultTitle(worktree: Worktree, captured: Capture, range?: string) {
  const [subject, another] = await commitSubjects(worktree, captured);
  const title = another === undefined ? subject : (range ?? worktree.branch);
  return (title || titleOfFiles(captured.files)).slice(0, limits.titleCharacters).toWellFormed();
}

async function commitSubjects({ root }: Worktree, { base, head }: Capture): Promise<string[]> {
  if (!base || base === head) return [];
  const format = ["--no-merges", "--max-count=2", "--encoding=UTF-8", "--format=subject %s"];
  const listed = await askGit(["rev-list", ...format, `${base}..${head}`, "--"], inFolder(root));
  return listed?.match(/(?<=^subject ).*/gm) ?? [];
}

export function titleOfFiles(files: readonly FileChange[]): string {
  const [status, other] = new Set(files.map((file) => file.status));
  const paths = files.map(({ path }) => path.replace(/\s+/g, " "));
  return `${VERBS[status && !other ? status : "modified"]} ${listPaths(paths, 2)}`;
}
