import { useState } from "react";
import { type Action, useAction } from "../api/action.ts";
import type { Input, Output } from "../api/client.ts";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome, Problem } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";

/** The action of landing, and what to show of its result. */
export function useLanding(slot: string) {
  const [result, setResult] = useState<Output<"land.each">>();
  const action = useAction("land.each", slot, setResult);
  const { branch, results = [] } = result ?? {};
  const made = results.filter(({ created }) => created).length;
  const there = results.filter(({ commit }) => commit).length - made;
  const outcome = (
    <>
      <Outcome action={action} />
      {made + there > 0 && (
        <Notice tone="accent">
          {made > 0 && `Made ${count(made, "commit")} on ${branch}. `}
          {there > 0 && `${count(there, "change")} needed none: ${branch} had that already.`}
        </Notice>
      )}
      {results.map(({ revisionId, title, status, error }) => {
        if (!error) return null;
        const isReturned = status === "needs_changes";
        const message = `“${title}” ${isReturned ? "went back to its author" : "did not land"}.`;
        const hint = isReturned ? error.message : `${error.message} ${error.hint}`;
        return <Problem key={revisionId} message={message} hint={hint} />;
      })}
    </>
  );
  return { action, outcome };
}

export function LandButton(props: {
  action: Action<Input<"land.each">>;
  revisions: string[];
  branch?: string | null;
}) {
  const { action, revisions, branch } = props;
  return (
    // By the second click of a double click, the button may stand for other changes.
    <Button
      disabled={action.disabled}
      onClick={({ detail }) => detail < 2 && action.run({ revisions })}
    >
      {branch ? `Land on ${branch}` : "Land"}
    </Button>
  );
}
