import { basename } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { findTarget } from "../../review/load.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { baseFile, basePaths } from "./base-files.ts";
import { readFileList } from "./file-list.ts";
import { changeOf, revisionInput as revision } from "./files.ts";
import { inFolder } from "./worktree.ts";

export const unchangedPaths = defineOperation({
  name: "code.unchanged",
  summary: "List the files that a code revision leaves as they are, if this clone has its base",
  access: "read",
  usesFiles: true,
  input: z.object({ revision }),
  output: z.object({ paths: z.array(z.string()) }),
  async run({ workspace }, input) {
    const change = changeOf((await findTarget(workspace, input.revision)).revision);
    const files = await readFileList(workspace.ledger, change.files);
    const changed = new Set(files.flatMap(({ path, oldPath }) => [path, oldPath]));
    return { paths: (await basePaths(workspace, change)).filter((path) => !changed.has(path)) };
  },
});

export const readBaseFile = defineOperation({
  name: "code.base",
  summary: "Read a file as the base of a code revision has it",
  access: "read",
  usesFiles: true,
  input: z.object({ revision, path: z.string() }),
  output: z.object({ text: z.string().nullable().describe("Null if it is not text") }),
  async run({ workspace }, { path, ...input }) {
    const change = changeOf((await findTarget(workspace, input.revision)).revision);
    const file =
      (await baseFile(workspace, change, path)) ??
      fail(
        "NOT_FOUND",
        `This clone has no ${path} in the revision's base.`,
        "Fetch the commit that it was proposed on, or name the file from the root.",
      );
    return { text: file.bytes?.toString() ?? null };
  },
});

export const checkoutOf = defineOperation({
  name: "code.checkout",
  summary: "Find the worktree that a code revision was proposed from, or else this one",
  access: "read",
  usesFiles: true,
  input: z.object({ revision }),
  output: z.object({ folder: z.string() }),
  async run({ workspace }, input) {
    const { payload } = (await findTarget(workspace, input.revision)).revision;
    const origin = await workspace.ledger.text(payload.origin);
    const { root } = workspace.place;
    const listed = await askGit(["worktree", "list", "--porcelain"], inFolder(root));
    const folders = listed?.match(/(?<=^worktree ).+/gm) ?? [];
    return { folder: folders.find((each) => origin?.endsWith(` in ${basename(each)}`)) ?? root };
  },
});
