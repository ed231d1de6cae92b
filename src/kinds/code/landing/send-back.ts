import type { CountersignError } from "../../../base/errors.ts";
import { addComment, commentInput } from "../../../review/comment.ts";
import { recordDecision } from "../../../review/decide.ts";
import { commentAdded } from "../../../review/events.ts";
import { findTarget } from "../../../review/load.ts";
import { decisionsOn, isAcceptance } from "../../../review/settle.ts";
import { eventsOf } from "../../../store/views/events.ts";
import { act } from "../../../store/workspace/action.ts";
import { isPerson } from "../../../store/workspace/actor.ts";
import { withoutLocalPaths } from "../../../store/workspace/local-paths.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import type { Accepted } from "./accepted.ts";

/**
 * Tells the author why a revision did not land: as a request for changes if that is final, else as
 * a comment. An agent cannot take an acceptance back, so it only ever comments.
 */
export async function sendBack(
  call: Call,
  { revision }: Accepted,
  error: CountersignError,
  isFinal: boolean,
) {
  const { workspace } = call;
  const output = typeof error.cause === "string" ? error.cause.replace(/^/gm, "    ") : "";
  const words = [`It did not land. ${error.message}`, output, error.hint];
  const message = withoutLocalPaths(
    workspace.place,
    words.filter((each) => each.trim()).join("\n\n"),
  );
  await act<unknown>(
    call,
    async (action) => {
      const { db, review } = await findTarget(workspace, revision.id);
      action.guard(review.id);
      if (review.latest.id !== revision.id || !isAcceptance(review.status)) return revision;
      if (isFinal && isPerson(call.actor)) {
        const replaces = decisionsOn(review, revision).map(({ id }) => id);
        const choice = { value: "needs_changes", message, replaces, readAll: false } as const;
        return recordDecision(action, review, review.latest, choice);
      }
      const last = eventsOf(db, review.id, commentAdded).at(-1);
      if (last && (await workspace.ledger.text(last.payload.body)) === message) return last;
      return addComment(action, commentInput.parse({ proposal: revision.id, message }));
    },
    `send back ${revision.id}`,
  );
}
