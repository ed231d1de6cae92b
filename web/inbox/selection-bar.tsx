import { refusing } from "../api/action.ts";
import { overturning } from "../review/decision-form.tsx";
import { leftBehindInBulk, unsentOn } from "../review/unsent.ts";
import { UnsentList } from "../review/unsent-list.tsx";
import { Composer, focusDraft } from "../ui/composer.tsx";
import { Button, SelectedCount } from "../ui/controls.tsx";
import { Reasons } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { useShortcuts } from "../ui/keys.ts";
import { useStoredView } from "../ui/stored.ts";
import { type Item, REASON_DRAFT, type Selection } from "./selection.ts";

const choices = [
  { value: "withdrawn", label: "Withdraw", verb: "Withdraw", keys: "W" },
  { value: "rejected", label: "Reject", verb: "Reject", keys: "R" },
  { value: "needs_changes", label: "Request changes", verb: "Send back", keys: "r" },
  { value: "accepted", label: "Accept", verb: "Accept", keys: "a" },
] as const;
type Choice = (typeof choices)[number];

export function SelectionBar({ selection }: { selection: Selection }) {
  const { chosen, setChoice } = selection;
  const choice = choices.find(({ value }) => value === selection.choice);
  const clear = () => selection.set(chosen, false);
  const reasonAgainst = (each: Choice) => actionFor(selection, each).refusal;

  const begin = (next: Choice) => () => {
    if (reasonAgainst(next)) return;
    setChoice(next.value);
    focusDraft(REASON_DRAFT);
  };
  useShortcuts("Selected", [
    ...choices.map((each) => ({ keys: each.keys, label: `${each.label}…`, run: begin(each) })),
    { keys: "Escape", label: "Clear the selection", run: clear },
  ]);

  return (
    <section className="selection-bar" aria-label="Selected">
      <SelectedCount count={chosen.length} onClear={clear} />
      {choice ? (
        <BulkForm selection={selection} choice={choice} />
      ) : (
        <>
          <Reasons reasons={choices.map(reasonAgainst)} />
          <span className="selection-choices">
            {choices.map((each) => (
              <Button
                key={each.value}
                look={each.value === "accepted" ? "primary" : "plain"}
                disabled={reasonAgainst(each) !== undefined}
                onClick={begin(each)}
              >
                {each.label}
              </Button>
            ))}
          </span>
        </>
      )}
    </section>
  );
}

/** It is refused only if every row would be. Otherwise each refused row says why afterwards. */
function actionFor({ chosen, preview, decide, withdraw }: Selection, { value }: Choice) {
  if (value === "withdrawn") return withdraw;
  const reasons = chosen.map(({ revisionId }) => preview(revisionId, value)?.refusal?.message);
  return refusing(decide, reasons.every(Boolean) ? reasons[0] : undefined);
}

function BulkForm({ selection, choice }: { selection: Selection; choice: Choice }) {
  const { chosen, preview, decide, withdraw } = selection;
  const { value, verb } = choice;
  const typed = useStoredView(() =>
    chosen.map(({ id, revisionId, title }) => {
      const [unsent, leftBehind] = [unsentOn(id), leftBehindInBulk(id, revisionId)];
      if (value === "withdrawn" && unsent.length > 0) {
        leftBehind.push(count(unsent.splice(0).length, "pending comment"));
      }
      return { proposalId: id, revisionId, title, unsent, leftBehind };
    }),
  );
  const isOverturned = ({ revisionId, status }: Item) =>
    (value === "rejected" || value === "needs_changes") &&
    (preview(revisionId, value)?.overturns ?? status.startsWith("accepted"));
  const overturned = chosen.filter(isOverturned).map(({ title }) => `“${title}”`);

  function send(text: string) {
    const input = {
      revisions: chosen.map(({ revisionId }) => revisionId),
      message: text || undefined,
    };
    if (value === "withdrawn") return withdraw.run(input);
    const comments = Object.fromEntries(
      typed.map(({ revisionId, unsent }) => [revisionId, unsent.map((each) => each.input)]),
    );
    decide.run({ ...input, value, comments, overturn: overturned.length > 0, readAll: false });
  }

  return (
    <div className="decision-form stack">
      {typed.map(({ revisionId, ...each }) => (
        <UnsentList
          key={revisionId}
          {...each}
          noteOf={(id) => id !== revisionId && "another revision"}
        />
      ))}
      <Composer
        optional
        draft={REASON_DRAFT}
        label="Reason"
        submitLabel={`${verb} ${count(chosen.length, "proposal")}`}
        action={actionFor(selection, choice)}
        confirm={
          overturned.length > 0 ? overturning(`You accepted ${overturned.join(", ")}.`) : undefined
        }
        onSubmit={send}
        onClose={() => selection.setChoice(undefined)}
      />
    </div>
  );
}
