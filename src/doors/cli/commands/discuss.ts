import { Option } from "@commander-js/extra-typings";
import { shortId } from "../../../base/ids.ts";
import { reportCheck } from "../../../review/check.ts";
import { comment, correctComment, resolveComment } from "../../../review/comment.ts";
import { side } from "../../../review/events.ts";
import { answer, ask } from "../../../review/question.ts";
import { command, type Declare, lineRange, wholeNumber } from "../command.ts";
import { next } from "../terminal.ts";

const MESSAGE = ["-m, --message <text>", "the text, in Markdown; - reads standard input"] as const;

const said = (what: string, id: string, proposalId: string) => [
  `${what} ${shortId(id)}.`,
  next(`show ${shortId(proposalId)}`),
];

export default ((program, session) => {
  command(
    program,
    "comment <proposal>",
    "Comment on a revision, a file or a range of lines",
    'comment 3f9a --file src/pay.ts --line 10-14 -m "Cap this"',
  )
    .requiredOption(...MESSAGE)
    .option("--file <path>", "the file")
    .option("--line <n[-m]>", "the line or lines", lineRange)
    .addOption(
      new Option("--side <side>", "count lines before or after the change").choices(side.options),
    )
    .option("--suggest <text>", "text to replace the lines; - reads standard input")
    .option("--track <name>", "the lane of review, such as security")
    .action(async (proposal, { message, file, line, suggest, ...options }) => {
      const input = {
        ...options,
        ...line,
        proposal,
        path: file,
        suggestion: await session.text(suggest),
        message: await session.text(message),
      };
      session.print(await session.run(comment, input), (done) =>
        said("Added comment", done.commentId, done.proposalId),
      );
    });

  command(
    program,
    "reply <comment>",
    "Reply in a comment's thread",
    'reply 7c21 -m "Capped at five"',
  )
    .requiredOption(...MESSAGE)
    .action(async (id, { message }) => {
      const input = { proposal: id, replyTo: id, message: await session.text(message) };
      session.print(await session.run(comment, input), (done) =>
        said("Added reply", done.commentId, done.proposalId),
      );
    });

  command(
    program,
    "correct <comment>",
    correctComment.summary,
    'correct 7c21 -m "Cap this at three"',
  )
    .requiredOption(...MESSAGE)
    .action(async (id, { message }) => {
      const result = await session.run(correctComment, {
        comment: id,
        message: await session.text(message),
      });
      session.print(result, (done) => said("Corrected comment", done.commentId, done.proposalId));
    });

  for (const [name, summary, verb] of [
    ["resolve", "Resolve a comment's thread", "Resolved"],
    ["reopen", "Reopen a resolved thread", "Reopened"],
  ] as const) {
    command(program, `${name} <comment>`, summary, `${name} 7c21`).action(async (id) => {
      const result = await session.run(resolveComment, {
        comment: id,
        resolved: name === "resolve",
      });
      session.print(result, (done) => said(`${verb} thread`, done.commentId, done.proposalId));
    });
  }

  command(
    program,
    "ask <proposal>",
    "Ask a person; acceptance waits for the answer",
    'ask 3f9a -m "Keep the old flag?"',
  )
    .requiredOption(...MESSAGE)
    .option("--advisory", "do not hold acceptance")
    .action(async (proposal, { message, advisory }) => {
      const result = await session.run(ask, {
        proposal,
        advisory,
        message: await session.text(message),
      });
      session.print(result, ({ blocking, questionId, proposalId }) => [
        `Asked ${blocking ? "blocking" : "advisory"} question ${shortId(questionId)}.`,
        next(`wait ${shortId(blocking ? questionId : proposalId)}`),
      ]);
    });

  command(program, "answer <question>", answer.summary, 'answer b04e -m "Yes, for one release"')
    .requiredOption(...MESSAGE)
    .option("--replaces <id...>", "earlier answers that this one replaces")
    .action(async (question, { message, replaces }) => {
      const result = await session.run(answer, {
        question,
        replaces,
        message: await session.text(message),
      });
      session.print(result, ({ answerId, proposalId, status }) => [
        status === "ambiguous" &&
          "The question now has several answers; settle it with --replaces.",
        ...said("Added answer", answerId, proposalId),
      ]);
    });

  command(
    program,
    "report <proposal>",
    "Report a check that ran elsewhere",
    "report 3f9a --name ci --exit-code 0",
  )
    .requiredOption("--name <name>", "what was checked")
    .requiredOption("--exit-code <n>", "0 for a pass", wholeNumber)
    .option("--output <text>", "what it printed; - reads standard input")
    .action(async (proposal, { output, ...options }) => {
      const result = await session.run(reportCheck, {
        ...options,
        proposal,
        output: await session.text(output),
      });
      session.print(result, (done) =>
        said("Recorded reported check", done.checkId, done.proposalId),
      );
    });
}) satisfies Declare;
