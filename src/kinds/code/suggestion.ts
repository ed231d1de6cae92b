import { readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { pathWithin } from "../../base/paths.ts";
import { commentAdded, lineRange } from "../../review/events.ts";
import { follower } from "../../review/follow.ts";
import {
  bareLinesOf,
  diffLines,
  followLines,
  type LineRange,
  linesOf,
} from "../../review/lines.ts";
import { findTarget } from "../../review/load.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { lookUpEvent } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { baseFile } from "./base-files.ts";
import { readFileList } from "./file-list.ts";
import { changeOf } from "./files.ts";
import { findWorktree } from "./worktree.ts";

// Texts here have one character for each byte, so the rest of the file stays exactly as it was.
const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

export const applySuggestion = defineOperation({
  name: "apply",
  summary: "Put a comment's suggested text into the working file",
  access: "write",
  local: true,
  input: z.object({ comment: idInput }),
  output: z.object({
    commentId: z.string(),
    proposalId: z.string(),
    path: z.string(),
    lines: lineRange.describe("The lines that were replaced, or that have the text already"),
    applied: z.boolean().describe("False if the file had the suggested text already"),
  }),
  async run({ workspace, cwd }, input) {
    const { ids, path, original, lines, suggested } = await readSuggestion(
      workspace,
      input.comment,
    );
    const file = await workingFile(cwd, path);
    const content = await readFile(file, "latin1");
    const text = content.replace(BYTE_ORDER_MARK, "");
    const find = (from: string, range: LineRange) =>
      followLines(diffLines(from, text, bareLinesOf), range);

    const quoted = find(original, lines);
    const wanted = { start: lines.start, end: lines.start + suggested.length - 1 };
    const present = suggested.length > 0 && find(replaceLines(original, lines, suggested), wanted);
    // Where one text includes the other, both are found, and the longer is what the file has.
    if (present && (!quoted || wanted.end >= lines.end)) {
      return { ...ids, path, lines: present, applied: false };
    }
    if (!quoted) {
      fail(
        "OUTDATED",
        `${path} no longer has the lines that this suggestion replaces.`,
        `Nothing was changed. Read it with \`countersign show ${shortId(ids.proposalId)}\`, and make the edit yourself.`,
      );
    }
    const mark = content.slice(0, content.length - text.length);
    await writeFile(file, mark + replaceLines(text, quoted, suggested), "latin1");
    return { ...ids, path, lines: quoted, applied: true };
  },
});

async function readSuggestion(workspace: Workspace, id: string) {
  const { ledger, db } = workspace;
  const comment = lookUpEvent(db, id, commentAdded);
  const { anchor, suggestion } = comment.payload;
  const { review, revision } = await findTarget(workspace, comment.payload.revision);
  const path = await ledger.text(anchor?.path);
  const change = changeOf(revision);
  const file = (await readFileList(ledger, change.files)).find((each) => each.path === path);
  const content = file
    ? file.after?.content && (await ledger.bytes(file.after.content))
    : (await baseFile(workspace, change, path ?? ""))?.bytes;
  if (!suggestion || !anchor?.lines || !path || !content) {
    fail(
      "INVALID_INPUT",
      `Comment ${shortId(comment.id)} suggests no text.`,
      `\`countersign show ${shortId(review.id)}\` marks the comments that do.`,
    );
  }
  const follow = follower(workspace, review, review.latest);
  const { current } = await follow({ revisionId: revision.id, path, side: "after", lines: null });
  return {
    ids: { commentId: comment.id, proposalId: review.id },
    path: current?.path ?? path,
    original: content.toString("latin1").replace(BYTE_ORDER_MARK, ""),
    lines: anchor.lines,
    suggested: bareLinesOf((await ledger.bytes(suggestion)).toString("latin1")),
  };
}

/** The path comes from the ledger, so it must not lead out of the working tree or into git's own. */
async function workingFile(cwd: string, path: string): Promise<string> {
  const { root } = await findWorktree(cwd);
  const file = await realpath(join(root, path)).catch(() => undefined);
  const isPlain = !path.split(/[/\\]/).some((part) => /^\.(\.|git)$/i.test(part));
  if (isPlain && file && pathWithin(root, file) === path) return file;
  return fail(
    "NOT_FOUND",
    `${path} is not a plain file in this working tree.`,
    "Run this in the worktree that the proposal came from.",
  );
}

/** The new lines end as the lines that they replace did. */
function replaceLines(text: string, { start, end }: LineRange, replacement: string[]): string {
  const lines = linesOf(text);
  const endingOf = (line = "") => /\r?\n$/.exec(line)?.[0] ?? "";
  const between = endingOf(lines[start - 1]) || endingOf(lines[0]) || "\n";
  const middle = replacement.length > 0 ? replacement.join(between) + endingOf(lines[end - 1]) : "";
  return [...lines.slice(0, start - 1), middle, ...lines.slice(end)].join("");
}
