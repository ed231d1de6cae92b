import * as z from "zod";
import { CountersignError, fail, messageOf } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { type Lines, next, paint, plural } from "../../base/terminal.ts";
import { command, optional, type Session } from "../../store/workspace/command.ts";
import { parseInput } from "../../store/workspace/input.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { decide } from "../decide.ts";
import { decideEach } from "../decide-each.ts";
import type { DecisionValue } from "../events.ts";
import { proposal } from "../proposal.ts";
import { isAcceptance } from "../settle.ts";
import { submitReview } from "../submit.ts";
import { withdraw } from "../withdraw.ts";
import { decisionWords, statusWords } from "./words.ts";

type Decided = ResultOf<typeof decide>;

const REVIEW_EXAMPLE = JSON.stringify({
  comments: [{ path: "src/pay.ts", line: 10, message: "Cap this", suggestion: "retry(5);" }],
  decision: { value: "needs_changes" },
});

const reviewFile = submitReview.input.omit({ revision: true }).strict();

/** `variant` is a switch that gives the decision another value. */
function deciding(
  name: string,
  summary: string,
  reason: string,
  value: DecisionValue,
  variant?: { flag: string; help: string; value: DecisionValue },
) {
  return command(`${name} <revision...>`, decide, {
    summary,
    example: `91d0 -m "${reason}"`,
    also: [decideEach],
    omit: ["value", "overturn", "readAll"],
    add: {
      revision: z.array(z.string()),
      ...(variant && { variant: optional.boolean(variant.help) }),
    },
    flags: { variant: variant?.flag },
    run: (session, { revision, message, track, replaces, ...given }) =>
      record(session, revision, replaces, {
        value: given.variant && variant ? variant.value : value,
        message: message || undefined,
        track,
      }),
  });
}

export default [
  deciding("accept", "Accept a revision, or several", "Good to go", "accepted", {
    flag: "--follow-up",
    help: "Accept, with more work to follow",
    value: "accepted_with_follow_up",
  }),
  deciding("request-changes", "Send a revision back", "See the comments", "needs_changes", {
    flag: "--clarify",
    help: "Ask for an explanation, not for changes",
    value: "needs_clarification",
  }),
  deciding("reject", "Reject a revision", "The queue already retries", "rejected"),

  command("submit <revision> <file>", submitReview, {
    example: "91d0 review.json",
    notes: `The file, or standard input for -, holds JSON such as:\n  ${REVIEW_EXAMPLE}`,
    add: { file: z.string() },
    async run(session, { revision, file }) {
      const { comments, decision } = parseReview(await session.file(file));
      return askingToOverturn(session, (overturn) =>
        session.run(submitReview, {
          revision,
          comments,
          decision: decision && { overturn, ...decision },
        }),
      );
    },
    print: ({ commentIds, status, proposalId }) => [
      `Submitted ${plural(commentIds.length, "comment")}; the proposal is now ${statusWords(status)}.`,
      next(`show ${shortId(proposalId)}`),
    ],
  }),

  command("withdraw <proposal>", withdraw, {
    example: "3f9a",
    print: ({ proposalId }) => [`Withdrew ${shortId(proposalId)}.`, next("inbox")],
  }),
];

async function record(
  session: Session,
  revisions: string[],
  replaces: string[] | undefined,
  choice: { value: DecisionValue; message?: string; track?: string },
): Promise<void> {
  const [revision, another] = revisions;
  if (revision !== undefined && another === undefined) {
    const result = await askingToOverturn(session, (overturn) =>
      session.run(decide, { ...choice, revision, replaces, overturn }),
    );
    const step = session.flags.json ? "" : await stepAfter(session, result);
    return session.print(result, (made) => [...renderDecided(made, choice.value), next(step)]);
  }
  if (replaces)
    fail("INVALID_INPUT", "--replaces goes with one revision.", "Decide that one on its own.");
  const result = await session.run(decideEach, {
    ...choice,
    revisions,
    overturn: session.flags.yes,
  });
  if (result.results.some(({ error }) => error)) process.exitCode = 1;
  await session.print(result, ({ results }) => [
    ...results.flatMap(({ revision, decided, error }) =>
      decided
        ? renderDecided(decided, choice.value)
        : `${shortId(revision)}: ${paint.bad("not decided")}. ${error?.message} ${error?.hint}`,
    ),
    next("inbox"),
  ]);
}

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
  const { status, counts } = made;
  return [
    decisionWords(made, value),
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
