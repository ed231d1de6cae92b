import { useState } from "react";
import { Composer, focusDraft } from "../ui/composer.tsx";
import { Button } from "../ui/controls.tsx";
import { count } from "../ui/format.ts";
import { useShortcuts } from "../ui/keys.ts";
import { REASON_DRAFT, type Selection } from "./selection.ts";

const choices = [
  { value: "withdrawn", label: "Withdraw", verb: "Withdraw", keys: "W" },
  { value: "rejected", label: "Reject", verb: "Reject", keys: "R" },
  { value: "needs_changes", label: "Request changes", verb: "Send back", keys: "r" },
  { value: "accepted", label: "Accept", verb: "Accept", keys: "a" },
] as const;
type Choice = (typeof choices)[number];

export function SelectionBar({ selection }: { selection: Selection }) {
  const { chosen, decide, withdraw } = selection;
  const [choice, setChoice] = useState<Choice>();
  const clear = () => selection.set(chosen, false);

  const begin = (next: Choice) => () => {
    setChoice(next);
    focusDraft(REASON_DRAFT);
  };
  useShortcuts("Selected", [
    ...choices.map((each) => ({ keys: each.keys, label: `${each.label}…`, run: begin(each) })),
    { keys: "Escape", label: "Clear the selection", run: clear },
  ]);

  function send({ value }: Choice, text: string) {
    const revisions = chosen.map(({ revisionId }) => revisionId);
    const input = { revisions, message: text || undefined };
    if (value === "withdrawn") withdraw.run(input);
    else decide.run({ ...input, value });
  }

  return (
    <section className="selection-bar" aria-label="Selected">
      <span className="inline grow">
        <strong>{chosen.length} selected</strong>
        <Button look="quiet" onClick={clear}>
          Clear
        </Button>
      </span>
      {choice ? (
        <Composer
          optional
          draft={REASON_DRAFT}
          label="Reason"
          submitLabel={`${choice.verb} ${count(chosen.length, "proposal")}`}
          action={choice.value === "withdrawn" ? withdraw : decide}
          onSubmit={(text) => send(choice, text)}
          onClose={() => setChoice(undefined)}
        />
      ) : (
        <span className="selection-choices">
          {choices.map((each) => (
            <Button
              key={each.value}
              look={each.value === "accepted" ? "primary" : "plain"}
              onClick={begin(each)}
            >
              {each.label}
            </Button>
          ))}
        </span>
      )}
    </section>
  );
}
