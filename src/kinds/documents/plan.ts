import { resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { hashJson } from "../../base/hash.ts";
import { decodeText } from "../../base/text.ts";
import { isAcceptance } from "../../review/settle.ts";
import { act } from "../../store/workspace/action.ts";
import { titleInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Call } from "../../store/workspace/workspace.ts";
import { findDocument, isSameText, loadDocument, shownText } from "./load.ts";
import {
  describeEdit,
  findDocumentProposal,
  proposalsOn,
  proposeDocument,
  proposeText,
} from "./propose.ts";
import { append } from "./save.ts";
import { bodyInput } from "./schema.ts";
import { pathInput, readTextFile, titleOf } from "./working-copy.ts";

const framing = proposeDocument.input.pick({
  description: true,
  evidence: true,
  revises: true,
  new: true,
});

const planInput = framing.extend({
  name: titleInput.describe("Your next text under this name is the next revision"),
  body: bodyInput,
  title: titleInput.optional().describe("By default, the text's first heading, or the name"),
});

export const proposePlan = defineOperation({
  name: "doc.proposeNew",
  summary: "Propose a plan, or any other text that is not a document yet",
  access: "write",
  input: planInput,
  output: proposeDocument.output,
  run: proposeNamed,
});

export const proposePlanFile = defineOperation({
  name: "doc.proposeFile",
  summary: "Propose a Markdown file from anywhere, such as a plan",
  access: "write",
  local: true,
  input: framing.extend({ path: pathInput, title: titleInput.optional() }),
  output: proposeDocument.output,
  async run(call, { path, ...input }) {
    const { bytes } = await readTextFile(call.cwd, path);
    return proposeNamed(call, { ...input, name: resolve(call.cwd, path), body: decodeText(bytes) });
  },
});

/** The text is proposed on an empty document, so that nothing of it stands before a decision. */
async function proposeNamed(call: Call, { name, body, ...input }: z.output<typeof planInput>) {
  const { workspace, actor, conversation } = call;
  if (!body.trim()) fail("NOTHING_TO_PROPOSE", "The text is empty.", "Write it first.");
  const text = { title: input.title ?? (await titleOf(name, body)), body };
  const documentId = input.revises
    ? (await findDocumentProposal(workspace, input.revises)).change.document
    : hashJson(["plan", actor, conversation?.key ?? "", name, input.new ? call.requestId : ""]);
  const startDocument = (action: Action) => {
    action.guard(documentId);
    const content = () => ({ title: action.text(text.title), body: action.text("") });
    return (
      loadDocument(workspace.db, documentId)?.head ?? append(action, documentId, [], content())
    );
  };
  await act(call, startDocument, "document");
  const outcome = await act(call, async (action) => {
    const { head } = findDocument(workspace, documentId).document;
    action.guard(documentId);
    const last = (await proposalsOn(workspace, documentId)).at(-1);
    const isAccepted = last && isAcceptance(last.status);
    if (isAccepted && isSameText(text, await shownText(workspace.ledger, head.payload.content)))
      return last.latest;
    const revises = input.revises ?? (isAccepted ? undefined : last?.id);
    return proposeText(action, head, text, { ...input, title: text.title, revises });
  });
  return describeEdit(workspace, outcome);
}
