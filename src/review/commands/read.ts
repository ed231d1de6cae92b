import type * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { printable } from "../../base/terminal.ts";
import { command, type Session } from "../../store/workspace/command.ts";
import type { ResultOf } from "../../store/workspace/operation.ts";
import { diff } from "../diff.ts";
import { isAcceptance, isUndecided } from "../settle.ts";
import { wait } from "../wait.ts";
import { printProposal } from "./print.ts";
import { paintPatch } from "./words.ts";

const EXIT = { acceptedOrAnswered: 0, decidedOtherwise: 3, stillOpen: 4 };

export default [
  command("diff <proposal>", diff, {
    example: "3f9a | git apply",
    async run(session, input) {
      const result = await session.run(diff, input);
      if (result.since && !result.patch && !input.brief)
        session.note(`Nothing has changed since revision ${shortId(result.since)}.`);
      const patch = Buffer.from(result.patch, result.encoding);
      await session.printExact(patch, result, () => paintPatch(printable(patch.toString())));
    },
  }),

  command("wait <proposal>", wait, {
    example: "3f9a --timeout 600",
    notes: "Exits 0 if accepted, 3 if decided otherwise or undone since, and 4 if still open.",
    run: waitFor,
  }),
];

/** How `wait` and `review` both end. */
export async function waitFor(session: Session, input: z.input<typeof wait.input>): Promise<void> {
  const result = await session.run(wait, input);
  await printProposal(session, result);
  process.exitCode = exitCodeOf(result);
}

function exitCodeOf({ status, spent, questions, questionId }: ResultOf<typeof wait>): number {
  const question = questions.find(({ id }) => id === questionId);
  if (question?.status === "answered") return EXIT.acceptedOrAnswered;
  if (spent || status === "rejected" || status === "withdrawn") return EXIT.decidedOtherwise;
  if (question || isUndecided(status)) return EXIT.stillOpen;
  return isAcceptance(status) ? EXIT.acceptedOrAnswered : EXIT.decidedOtherwise;
}
