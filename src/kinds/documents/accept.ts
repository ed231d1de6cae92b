import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { decided, decideInput, decideOn, describeDecided } from "../../review/decide.ts";
import { diffLines } from "../../review/lines.ts";
import { decisionsOn } from "../../review/settle.ts";
import { act } from "../../store/workspace/action.ts";
import { titleInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { applyHunks } from "./hunks.ts";
import { baseOf } from "./kind.ts";
import { exactText, isSameText, shownText } from "./load.ts";
import { originalOf } from "./observe.ts";
import { findDocumentProposal } from "./propose.ts";
import { reword } from "./save.ts";
import { bodyInput, type DocumentChange, documentChange } from "./schema.ts";

const acceptInput = decideInput.extend({
  value: z.enum(["accepted", "accepted_with_follow_up"]).default("accepted"),
  hunks: z.array(z.int().positive()).optional().describe("Take only these, counted from 1"),
  body: bodyInput.optional().describe("Your own wording of the whole body"),
  title: titleInput.optional().describe("Your own title"),
});

export const acceptWithEdits = defineOperation({
  name: "doc.accept",
  summary: "Accept a document's revision with your edits, or only some of its hunks",
  access: "person",
  input: acceptInput,
  output: decided.extend({
    path: z.string().nullable().describe("The file that the document is a working copy of"),
  }),
  async run(call, { hunks, body, title, ...choice }) {
    if (hunks && body !== undefined) {
      fail("INVALID_INPUT", "A body replaces every hunk.", "Give either hunks or a body.");
    }
    const outcome = await act(call, async (action) => {
      const amended = await amend(action, choice.revision, { hunks, body, title });
      return decideOn(action, { ...choice, amended });
    });
    const { change } = await findDocumentProposal(call.workspace, outcome.subject);
    const path = (await originalOf(call.workspace, change.document)) ?? null;
    return { ...(await describeDecided(call.workspace, outcome)), path };
  },
});

/** What is accepted in place of the revision's change. Nothing, if it comes to the same. */
async function amend(
  action: Action,
  revisionId: string,
  edits: Pick<z.output<typeof acceptInput>, "hunks" | "body" | "title">,
): Promise<DocumentChange | undefined> {
  const { ledger } = action.workspace;
  const { review, revision, change } = await findDocumentProposal(action.workspace, revisionId);
  const base = baseOf(action.workspace, change);
  const [before, after] = [await exactText(ledger, base), await exactText(ledger, change)];
  const hunks = edits.hunks && [...new Set(edits.hunks)].sort((one, other) => one - other);
  const body = hunks ? takeHunks(before.body, after.body, hunks, revision.id) : edits.body;
  const text = { title: edits.title ?? after.title, body: body ?? after.body };

  if (isSameText(text, after)) return undefined;
  if (isSameText(text, before)) {
    fail(
      "INVALID_INPUT",
      "That would leave the document exactly as it is.",
      `To take none of it, reject it: \`countersign reject ${shortId(revision.id)}\`.`,
    );
  }
  // Salted text gets a new ref each time, so a repeat is detected by comparing the text.
  for (const { payload } of decisionsOn(review, revision)) {
    const earlier = documentChange.safeParse(payload.amended).data;
    if (earlier && isSameText(text, await shownText(ledger, earlier))) return earlier;
  }
  const { wording } = await reword(action, change, text);
  return { ...change, ...wording, hunks, madeFrom: [base.body, change.body] };
}

function takeHunks(before: string, after: string, numbers: number[], revisionId: string): string {
  const diff = diffLines(before, after);
  const missing = numbers.find((number) => number > diff.hunks.length);
  if (missing === undefined) return applyHunks(diff, numbers);
  return fail(
    "INVALID_INPUT",
    `There is no hunk ${missing}: this revision has ${diff.hunks.length}.`,
    `\`countersign diff ${shortId(revisionId)}\` numbers them.`,
  );
}
