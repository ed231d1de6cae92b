import { refusing, useAction } from "../api/action.ts";
import { type Input, type OperationName, type Output, Refusal } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { focusDraft } from "../ui/composer.tsx";
import { shortId } from "../ui/format.ts";
import { useStored } from "../ui/stored.ts";
import { useReview } from "./context.ts";
import type { Decision } from "./model.ts";
import { forgetSent, type ReviewComment, unsentOn } from "./unsent.ts";

type Value = Decision["value"];
type Circumstances = Omit<Input<"decide.preview">, "revisions">;
type Outcome = Partial<Output<"decide.preview">["outcomes"][number]>;

/** The ids go into an address, which has a limit. The rest get their answer when they are decided. */
const MOST_PREVIEWED = 100;

/** What the server's rules say that a decision would do. Nothing, until they have answered. */
export function usePreview(revisionIds: string[], circumstances: Circumstances = {}) {
  const revisions = revisionIds.slice(0, MOST_PREVIEWED).map(shortId);
  const input = revisions.length > 0 ? { ...circumstances, revisions } : undefined;
  const { data, error } = useRead("decide.preview", input, { keepsLast: true });
  return (revisionId: string, value: Value): Outcome | undefined =>
    error instanceof Refusal && error.code === "INVALID_INPUT"
      ? { refusal: error }
      : data?.outcomes.find((each) => each.revisionId === revisionId && each.value === value);
}

/** The decision that the form is open on, if it is open. */
export function useDeciding() {
  const { proposal } = useReview();
  const draft = `decision:${proposal.id}`;
  const [value, setValue] = useStored<Value | undefined>(`deciding:${proposal.id}`, undefined);
  function begin(chosen: Value) {
    setValue(chosen);
    focusDraft(draft);
  }
  return { draft, value, setValue, begin };
}

/**
 * Any write that decides the revision in view. It sends the reader's unsent comments along, and is
 * disabled while the server would refuse `value`.
 */
export function useDecision<Name extends OperationName>(
  operation: Name,
  slot: string,
  { value, ...circumstances }: Circumstances & { value: Value },
  onDone?: (result: Output<Name>) => void,
) {
  const { proposal, revision } = useReview();
  const outcome = usePreview([revision.id], circumstances)(revision.id, value);
  const action = useAction(operation, slot, (result, sent) => {
    forgetSent(proposal.id, (sent as { comments?: ReviewComment[] }).comments);
    onDone?.(result);
  });
  return {
    ...refusing(action, outcome?.refusal?.message),
    outcome,
    run: (input: Input<Name>) =>
      action.run({ ...input, comments: unsentOn(proposal.id).map((each) => each.input) }),
  };
}
