import * as z from "zod";
import { proposeAsAgent } from "../../agents/hooks/turn.ts";
import { fail, messageOf } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { propose } from "../../kinds/code/propose.ts";
import { proposeStack, stackInput } from "../../kinds/code/propose-stack.ts";
import { proposePlan } from "../../kinds/documents/plan.ts";
import { proposeDocument } from "../../kinds/documents/propose.ts";
import { propose as proposeState } from "../../kinds/records/edit.ts";
import type { Fields } from "../../kinds/records/schema/fields.ts";
import type { Proposed } from "../../review/schema.ts";
import { titleInput } from "../../store/workspace/fields.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { invokeForModel } from "../../trust/secrets/redaction.ts";
import { bounded } from "./result.ts";
import { defineTool } from "./tool.ts";
import { from, worktree } from "./worktree.ts";

const LISTED_FILES = 50;

export const proposeTool = defineTool({
  name: "propose",
  description:
    "Submit your git change for review; by default, all that is uncommitted. Proposing again revises your unfinished proposal.",
  operations: [propose, proposeStack],
  warns: true,
  input: propose.input
    .pick({ title: true, description: true, paths: true, base: true, revises: true, new: true })
    .extend({ worktree, stack: z.boolean().optional().describe("One proposal per commit") }),
  async run(caller, { worktree, stack, ...input }) {
    if (stack) {
      const there = await from(worktree, caller);
      const next =
        "Call wait on each that is open. After amending or rebasing, propose the stack again.";
      return bounded({ ...(await invokeForModel(proposeStack, there, stackInput(input))), next });
    }
    const {
      files,
      baseCommit: _,
      ...result
    } = await forModel(caller.workspace, await proposeAsAgent(await from(worktree, caller), input));
    return describeProposed({
      ...result,
      files: files.slice(0, LISTED_FILES).map(({ status, path }) => `${status} ${path}`),
      moreFiles: files.length > LISTED_FILES && files.length - LISTED_FILES,
    });
  },
});

const forDocument = proposeDocument.input.shape;

export const proposeEditTool = defineTool({
  name: "propose_edit",
  description:
    "Submit a change for review: to a document (document, base, body), a new one (title, body) or a state record (record, set). Call show first.",
  operations: [proposeDocument, proposePlan, proposeState],
  input: z.object({
    document: forDocument.document.optional(),
    base: forDocument.base.optional().describe("The versionId that you edited"),
    body: forDocument.body,
    title: titleInput.optional(),
    record: proposeState.input.shape.id.optional().describe("Its id; a new id starts a record"),
    // Text, since not every model can be given an object of open shape.
    set: z
      .string()
      .meta({ contentMediaType: "application/json" })
      .optional()
      .describe('The new fields as JSON: {"status":"blocked"}'),
    description: forDocument.description.describe("Why"),
    evidence: forDocument.evidence.describe("Ids of events"),
    revises: forDocument.revises.describe("A proposal"),
  }),
  async run(caller, { document, base, body, title, record, set, description, ...shared }) {
    if (document && base && !record) {
      const input = { ...shared, document, base, body, title, description };
      return describeProposed(await invokeForModel(proposeDocument, caller, input));
    }
    if (body && (title || shared.revises) && !document && !record) {
      const input = { ...shared, name: title ?? "Document", title, body, description };
      return describeProposed(await invokeForModel(proposePlan, caller, input));
    }
    if (record && set && !document) {
      const input = { ...shared, id: record, set: parseFields(set), message: description };
      return describeProposed(await invokeForModel(proposeState, caller, input));
    }
    return fail(
      "INVALID_INPUT",
      "Give document, base and body; or title and body; or record and set.",
      "search finds the id, and show gives the text and its versionId.",
    );
  },
});

function parseFields(json: string): Fields {
  try {
    return JSON.parse(json);
  } catch (error) {
    return fail("INVALID_INPUT", `set is not JSON: ${messageOf(error)}`, "Send one JSON object.");
  }
}

export function describeProposed<Result extends Proposed>(result: Result, whenOpen?: string) {
  const id = shortId(result.proposalId);
  const next = [
    result.related.some(({ kind }) => kind === "rejection") &&
      "This, or something like it, was rejected before: read the reasons, and tell your person or change course.",
    result.related.some(({ kind }) => kind === "fact") &&
      "If it breaks a related fact, mend it first.",
    result.status === "open"
      ? (whenOpen ?? `Tell your person that it is ready, then call wait with proposal ${id}.`)
      : `It stands as ${result.status}; show with id ${id} says why.`,
  ];
  return bounded({ ...result, next: next.filter(Boolean).join(" ") });
}
