import { shortId } from "../../base/ids.ts";
import { reportCheck } from "../../review/check.ts";
import { comment } from "../../review/comment.ts";
import { ask } from "../../review/question.ts";
import { invokeForModel } from "../../trust/secrets/redaction.ts";
import { compact } from "./result.ts";
import { defineTool } from "./tool.ts";

const { proposal, replyTo } = comment.input.shape;

export const commentTool = defineTool({
  name: "comment",
  description: "Reply to a review comment, or comment on a proposal, a file or lines.",
  operations: [comment],
  input: comment.input.pick({ message: true, path: true, line: true, endLine: true }).extend({
    proposal: proposal.optional().describe("Not needed for a reply"),
    replyTo: replyTo.describe("A comment's id"),
  }),
  async run(caller, input) {
    const proposal = input.proposal ?? input.replyTo ?? "";
    return compact(await invokeForModel(comment, caller, { ...input, proposal }));
  },
});

export const askTool = defineTool({
  name: "ask",
  description: "Ask the person about a proposal. Unless advisory, acceptance waits for the answer.",
  operations: [ask],
  input: ask.input,
  async run(caller, input) {
    const asked = await invokeForModel(ask, caller, input);
    const next = `Call wait with proposal ${shortId(asked.proposalId)} for the answer.`;
    return compact({ ...asked, next });
  },
});

export const reportCheckTool = defineTool({
  name: "report_check",
  description: "Record the result of a test or other check that you ran on a proposal.",
  operations: [reportCheck],
  input: reportCheck.input.pick({ proposal: true, name: true, exitCode: true, output: true }),
  run: async (caller, input) => compact(await invokeForModel(reportCheck, caller, input)),
});
