import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import ignore from "ignore";
import { askGit } from "../../base/git.ts";
import { homePath } from "../../store/workspace/home.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

const FILE = "secrets-ignore";
const COMMITTED = `.countersign/${FILE}`;

export interface Exclusion {
  glob: string;
  source: string;
}

/** The committed list is read from the pinned ref alone, so a change cannot exclude its own leak. */
export async function loadExclusions({ place: { root }, trust }: Workspace) {
  const { ref } = await trust.settings();
  const [committed, local] = [`${ref}:${COMMITTED}`, homePath(FILE)];
  const pinned =
    ref && (await askGit(["cat-file", "blob", "--end-of-options", committed], { cwd: root }));
  const exclusions = [
    ...globsIn(pinned ?? "", committed),
    ...globsIn(existsSync(local) ? await readFile(local, "utf8") : "", local),
  ];
  const matcher = ignore({ ignorecase: false });
  for (const [index, { glob }] of exclusions.entries()) {
    matcher.add({ pattern: glob, mark: String(index) });
  }
  const wayOut = ref ? `it is committed to ${ref}` : "you pin a ref: `countersign trust pin <ref>`";
  const isUnread = pinned === undefined && existsSync(join(root, COMMITTED));
  return {
    exclusions,
    warnings: isUnread ? [`${COMMITTED} excludes nothing until ${wayOut}.`] : [],
    excluding: (path: string | null): Exclusion | undefined => {
      const verdict = path && ignore.isPathValid(path) ? matcher.test(path) : undefined;
      return verdict?.ignored ? exclusions[Number(verdict.rule?.mark)] : undefined;
    },
  };
}

function globsIn(text: string, source: string): Exclusion[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"))
    .map((glob) => ({ glob, source }));
}
