import { quotedPath } from "./paths.ts";
import { type EntryChange, withoutRenames } from "./raw-diff.ts";
import { type Git, run } from "./scratch.ts";

/** Looking for edited renames is quadratic. Exact renames are found among any number of files. */
const RENAME_CANDIDATES = 2_000;

/** Has git diff two trees that hold the changed files alone. `format` picks what it prints. */
export async function compare(
  neutral: Git,
  changes: readonly EntryChange[],
  format: readonly string[],
): Promise<Buffer> {
  const commit = (side: "before" | "after") => [
    `commit refs/heads/${side}`,
    "committer Countersign <> 0 +0000",
    "data 0",
    ...withoutRenames(changes).flatMap(({ path, [side]: entry }) =>
      entry ? [`M ${entry.mode} ${entry.oid} ${quotedPath(path)}`] : [],
    ),
    "",
  ];
  const commits = [...commit("before"), ...commit("after")].join("\n");
  await run(neutral, ["fast-import", "--quiet", "--force"], commits);
  const renames = ["--find-renames", `-l${RENAME_CANDIDATES}`];
  return run(neutral, ["diff-tree", "-r", ...renames, ...format, "before", "after", "--"]);
}
