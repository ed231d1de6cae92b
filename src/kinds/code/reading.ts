import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { findTarget } from "../../review/load.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { readFileList } from "./file-list.ts";
import { changeOf, revisionInput } from "./files.ts";
import { listPaths } from "./paths.ts";
import { filesRead, marksOf, seenSince } from "./seen.ts";
import { unseenFiles } from "./since.ts";

const readInput = z.object({
  revision: idInput.describe("The revision that was read"),
  paths: z.array(z.string()).min(1),
});

export const markRead = defineOperation({
  name: "code.read",
  summary: "Record that you have read some files of a code revision",
  access: "person",
  input: readInput,
  output: z.object({ revisionId: z.string() }),
  async run(call, input) {
    const { payload } = await act(call, (action) => recordRead(action, input));
    return { revisionId: payload.revision };
  },
});

export const unread = defineOperation({
  name: "code.unread",
  summary: "List the files of a code revision that hold a change you have not read",
  access: "read",
  input: z.object({ revision: revisionInput }),
  output: z.object({ revisionId: z.string(), paths: z.array(z.string()) }),
  async run(call, input) {
    const { revision } = await findTarget(call.workspace, input.revision);
    const change = changeOf(revision);
    const seen = await seenSince(call, { revision: revision.id, onlyRead: true });
    const files = await unseenFiles(call.workspace, change, seen);
    return { revisionId: revision.id, paths: files.map(({ path }) => path) };
  },
});

async function recordRead(action: Action, input: z.output<typeof readInput>) {
  const target = await findTarget(action.workspace, input.revision);
  const { review, revision } = target;
  if (!target.namesRevision && review.revisions.length > 1) {
    fail(
      "STALE_REVISION",
      `${shortId(review.id)} has several revisions, so its id does not say which you read.`,
      "Name the revision.",
    );
  }
  const listed = await readFileList(action.workspace.ledger, changeOf(revision).files);
  const places = new Map(listed.map(({ path }, index) => [path, index]));
  const placeOf = (path: string) =>
    places.get(path) ??
    fail(
      "NOT_FOUND",
      `This revision does not change ${path}.`,
      `It changes ${listPaths([...places.keys()])}.`,
    );
  const marks = marksOf(target, action.call.actor).filter(
    ({ payload }) => payload.revision === revision.id,
  );
  const known = new Set(marks.flatMap(({ payload }) => payload.files));
  const files = [...new Set(input.paths)].map(placeOf).filter((place) => !known.has(place));
  const standing = files.length === 0 && marks.at(-1);
  return standing || action.record(filesRead, review.id, { revision: revision.id, files });
}
