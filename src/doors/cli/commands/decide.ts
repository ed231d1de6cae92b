import type * as z from "zod";
import { CountersignError, fail, messageOf } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import { decide } from "../../../review/decide.ts";
import { decideEach } from "../../../review/decide-each.ts";
import type { DecisionValue } from "../../../review/events.ts";
import { proposal } from "../../../review/proposal.ts";
import { isAcceptance } from "../../../review/settle.ts";
import { submitReview } from "../../../review/submit.ts";
import { withdraw } from "../../../review/withdraw.ts";
import { parseInput } from "../../../store/workspace/input.ts";
import { command, type Declare } from "../command.ts";
import { statusWords } from "../render/status.ts";
import type { Session } from "../session.ts";
import { type Lines, next, paint, plural } from "../terminal.ts";

type Decided = z.output<typeof decide.output>;

interface Flags {
  message?: string;
  track?: string;
  replaces?: string[];
}

const REVIEW_EXAMPLE = JSON.stringify({
  comments: [{ path: "src/pay.ts", line: 10, message: "Cap this", suggestion: "retry(5);" }],
  decision: { value: "needs_changes" },
});

const reviewFile = submitReview.input.omit({ revision: true }).strict();

export default ((program, session) => {
  const deciding = (
    name: "accept" | "request-changes" | "reject",
    summary: string,
    reason: string,
  ) =>
    command(program, `${name} <revision...>`, summary, `${name} 91d0 -m "${reason}"`)
      .option("-m, --message <text>", "the reason; - reads standard input")
      .option("--track <name>", "the lane of review, such as security")
      .option("--replaces <id...>", "others' decisions or competing revisions that this settles");

  async function record(revisions: string[], value: DecisionValue, flags: Flags) {
    const { track, replaces } = flags;
    const choice = { value, track, message: (await session.text(flags.message)) || undefined };
    const [revision, another] = revisions;
    if (revision !== undefined && another === undefined) {
      const result = await askingToOverturn(session, (overturn) =>
        session.run(decide, { ...choice, revision, replaces, overturn }),
      );
      const step = session.flags.json ? "" : await stepAfter(session, result);
      return session.print(result, (made) => [...renderDecided(made, value), next(step)]);
    }
    if (replaces)
      fail("INVALID_INPUT", "--replaces goes with one revision.", "Decide that one on its own.");
    const result = await session.run(decideEach, {
      ...choice,
      revisions,
      overturn: session.flags.yes,
    });
    if (result.results.some(({ error }) => error)) process.exitCode = 1;
    session.print(result, ({ results }) => [
      ...results.flatMap(({ revision, decided, error }) =>
        decided
          ? renderDecided(decided, value)
          : `${shortId(revision)}: ${paint.bad("not decided")}. ${error?.message} ${error?.hint}`,
      ),
      next("inbox"),
    ]);
  }

  deciding("accept", "Accept a revision, or several", "Good to go")
    .option("--follow-up", "accept, with more work to follow")
    .action((revisions, flags) =>
      record(revisions, flags.followUp ? "accepted_with_follow_up" : "accepted", flags),
    );

  deciding("request-changes", "Send a revision back", "See the comments")
    .option("--clarify", "ask for an explanation, not for changes")
    .action((revisions, flags) =>
      record(revisions, flags.clarify ? "needs_clarification" : "needs_changes", flags),
    );

  deciding("reject", "Reject a revision", "The queue already retries").action((revisions, flags) =>
    record(revisions, "rejected", flags),
  );

  command(program, "submit <revision> <file>", submitReview.summary, "submit 91d0 review.json")
    .addHelpText(
      "after",
      `\nThe file, or standard input for -, holds JSON such as:\n  ${REVIEW_EXAMPLE}`,
    )
    .action(async (revision, file) => {
      const { comments, decision } = parseReview(await session.file(file));
      const submitted = await askingToOverturn(session, (overturn) =>
        session.run(submitReview, {
          revision,
          comments,
          decision: decision && { overturn, ...decision },
        }),
      );
      session.print(submitted, (result) => [
        `Submitted ${plural(result.commentIds.length, "comment")}; the proposal is now ${statusWords(result.status)}.`,
        next(`show ${shortId(result.proposalId)}`),
      ]);
    });

  command(program, "withdraw <proposal>", withdraw.summary, "withdraw 3f9a")
    .option("-m, --message <text>", "the reason")
    .action(async (id, { message }) => {
      const result = await session.run(withdraw, {
        proposal: id,
        message: await session.text(message),
      });
      session.print(result, ({ proposalId }) => [
        `Withdrew ${shortId(proposalId)}.`,
        next("inbox"),
      ]);
    });
}) satisfies Declare;

async function askingToOverturn<Result>(
  session: Session,
  run: (overturn?: boolean) => Promise<Result>,
): Promise<Result> {
  try {
    return await run(session.flags.yes);
  } catch (error) {
    if (!(error instanceof CountersignError) || error.code !== "CONFIRMATION_REQUIRED") throw error;
    await session.confirm([], `${error.message} Go ahead?`);
    return run(true);
  }
}

async function stepAfter(session: Session, { status, proposalId, revisionId }: Decided) {
  if (status === "ambiguous") return `show ${shortId(proposalId)}`;
  if (!isAcceptance(status)) return "inbox";
  const { revisions } = await session.run(proposal, { id: proposalId });
  const { landable } = revisions.find(({ id }) => id === revisionId) ?? {};
  return landable ? `land ${shortId(proposalId)}` : "inbox";
}

function renderDecided(made: Decided, value: DecisionValue): Lines {
  const { decisionId, revisionId, status, counts } = made;
  return [
    `Revision ${shortId(revisionId)}: ${statusWords(value)} (decision ${shortId(decisionId)}).`,
    !counts && paint.warning("It does not count here until your key is enrolled."),
    status === "ambiguous" &&
      `The proposal is ${statusWords(status)} until a decision names what it replaces.`,
  ];
}

function parseReview(text: string) {
  try {
    return parseInput(reviewFile, JSON.parse(text));
  } catch (error) {
    return fail(
      "INVALID_INPUT",
      `This is not a review: ${messageOf(error)}`,
      "Nothing was stored. Give JSON in UTF-8; `countersign submit --help` has an example.",
    );
  }
}
