import { existsSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { homePath } from "../../store/workspace/home.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { committedFile, localFile, type TrustFile } from "../files.ts";

const FILE = "secrets-ignore";
const COMMITTED = `.countersign/${FILE}`;

export interface Exclusion {
  glob: string;
  source: string;
}

/** The committed list is read from the pinned ref alone, so a change cannot exclude its own leak. */
export async function loadExclusions({ place: { root }, trust }: Workspace) {
  const { ref } = await trust.settings();
  const pinned = ref ? await committedFile(root, ref, COMMITTED) : undefined;
  const exclusions = [pinned, await localFile(homePath(FILE))].flatMap((file) =>
    file ? globsIn(file) : [],
  );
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

function globsIn({ name: source, text }: TrustFile): Exclusion[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"))
    .map((glob) => ({ glob, source }));
}
