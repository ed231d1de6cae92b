import { shortId } from "../../base/ids.ts";
import { next } from "../../base/terminal.ts";
import { command, optional, wrongUsage } from "../../store/workspace/command.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { reportCheck } from "../check.ts";
import { comment, correctComment, resolveComment } from "../comment.ts";
import { answer, ask } from "../question.ts";

const said = (what: string, id: string, proposalId: string) => [
  `${what} ${shortId(id)}.`,
  next(`show ${shortId(proposalId)}`),
];

const onComment = (what: string) => (done: { commentId: string; proposalId: string }) =>
  said(what, done.commentId, done.proposalId);

export default [
  command("comment <proposal>", comment, {
    summary: "Comment on a revision, a file or a range of lines",
    example: '3f9a --file src/pay.ts --line 10-14 -m "Cap this"',
    flags: { path: "--file <path>", line: "--line <n[-m]>", suggestion: "--suggest <text>" },
    stdin: ["suggestion"],
    omit: ["endLine", "replyTo"],
    add: { line: optional.string("The line or lines") },
    run: (session, { line, ...input }) => session.run(comment, { ...input, ...lineRange(line) }),
    print: onComment("Added comment"),
  }),

  command("reply <comment>", comment, {
    summary: "Reply in a comment's thread",
    example: '7c21 -m "Capped at five"',
    omit: ["proposal", "replyTo", "path", "line", "endLine", "side", "suggestion", "track"],
    add: { comment: idInput },
    run: (session, { comment: id, message }) =>
      session.run(comment, { proposal: id, replyTo: id, message }),
    print: onComment("Added reply"),
  }),

  command("correct <comment>", correctComment, {
    example: '7c21 -m "Cap this at three"',
    print: onComment("Corrected comment"),
  }),

  command("resolve <comment>", resolveComment, {
    summary: "Resolve a comment's thread",
    example: "7c21",
    omit: ["resolved"],
    print: onComment("Resolved thread"),
  }),

  command("reopen <comment>", resolveComment, {
    summary: "Reopen a resolved thread",
    example: "7c21",
    omit: ["resolved"],
    run: (session, input) => session.run(resolveComment, { ...input, resolved: false }),
    print: onComment("Reopened thread"),
  }),

  command("ask <proposal>", ask, {
    summary: "Ask a person; acceptance waits for the answer",
    example: '3f9a -m "Keep the old flag?"',
    print: ({ blocking, questionId, proposalId }) => [
      `Asked ${blocking ? "blocking" : "advisory"} question ${shortId(questionId)}.`,
      next(`wait ${shortId(blocking ? questionId : proposalId)}`),
    ],
  }),

  command("answer <question>", answer, {
    example: 'b04e -m "Yes, for one release"',
    print: ({ answerId, proposalId, status }) => [
      status === "ambiguous" && "The question now has several answers; settle it with --replaces.",
      ...said("Added answer", answerId, proposalId),
    ],
  }),

  command("report <proposal>", reportCheck, {
    summary: "Report a check that ran elsewhere",
    example: "3f9a --name ci --exit-code 0",
    stdin: ["output"],
    print: ({ checkId, proposalId }) => said("Recorded reported check", checkId, proposalId),
  }),
];

function lineRange(text: string | undefined): { line?: number; endLine?: number } {
  if (text === undefined) return {};
  const [, line, endLine] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  if (!line)
    wrongUsage("--line is invalid. It must be a line such as 12, or a range such as 12-18.");
  return { line: Number(line), endLine: endLine ? Number(endLine) : undefined };
}
