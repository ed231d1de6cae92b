import type * as z from "zod";
import { isAcceptance, isUndecided } from "../../review/settle.ts";
import { wait } from "../../review/wait.ts";
import { renderProposal } from "./render/proposal.ts";
import type { Session } from "./session.ts";

const EXIT = { acceptedOrAnswered: 0, decidedOtherwise: 3, stillOpen: 4 };

/** How `wait` and `review` both end. */
export async function waitFor(session: Session, input: z.input<typeof wait.input>): Promise<void> {
  const result = await session.run(wait, input);
  session.print(result, renderProposal);
  process.exitCode = exitCodeOf(result);
}

function exitCodeOf({ status, questions, questionId }: z.output<typeof wait.output>): number {
  const question = questions.find(({ id }) => id === questionId);
  if (question?.status === "answered") return EXIT.acceptedOrAnswered;
  if (status === "rejected" || status === "withdrawn") return EXIT.decidedOtherwise;
  if (question || isUndecided(status)) return EXIT.stillOpen;
  return isAcceptance(status) ? EXIT.acceptedOrAnswered : EXIT.decidedOtherwise;
}
