import { useState } from "react";
import { session } from "../api/session.ts";
import { kindNamed } from "../app/feature.ts";
import { Composer, discardDraft } from "../ui/composer.tsx";
import { Notice } from "../ui/feedback.tsx";
import { Actor } from "../ui/labels.tsx";
import { useStoredView } from "../ui/stored.ts";
import { useAmendment } from "./amendment.ts";
import { StatusBadge } from "./badges.tsx";
import { useTrack } from "./comment-form.tsx";
import { useReview } from "./context.ts";
import { type Decision, revisionName } from "./model.ts";
import { leftBehindOn, useUnsent } from "./unsent.ts";
import { UnsentList } from "./unsent-list.tsx";
import { useDecision } from "./use-decision.ts";

type Value = Decision["value"];

const choices: [value: Value, label: string, verb: string][] = [
  ["accepted", "Accept", "Accept"],
  ["accepted_with_follow_up", "Accept with follow-up", "Accept"],
  ["needs_changes", "Request changes", "Send back"],
  ["needs_clarification", "Request clarification", "Send back"],
  ["rejected", "Reject", "Reject"],
];

export function overturning(what: string) {
  return {
    title: "Overturn an acceptance?",
    text: `${what} Accepted code stops passing the gate, even if it has landed. A document or record goes back to its earlier version once no acceptance stands.`,
    label: "Overturn",
  };
}

export function DecisionForm(props: {
  draft: string;
  value: Value;
  /** With no value, the form closes. */
  onChange: (value: Value | undefined) => void;
}) {
  const { draft, value, onChange } = props;
  const { proposal, revision } = useReview();
  const [track, trackField] = useTrack();
  const [offered, amend] = useAmendment(revision.id);
  const amendment = value.startsWith("accepted") ? offered : undefined;
  const [ticked, setTicked] = useState<string[]>([]);
  const unsent = useUnsent(proposal.id);
  const leftBehind = useStoredView(() => leftBehindOn(proposal.id));

  const inForce = proposal.decisions.filter(
    (each) => each.revisionId === revision.id && !each.replaced,
  );
  const rivals = revision.head ? proposal.heads.filter((id) => id !== revision.id) : [];
  const replaces = [...inForce.map(({ id }) => id), ...rivals].filter((id) => ticked.includes(id));

  const operation = amendment?.operation ?? "decide";
  const action = useDecision(operation, proposal.id, { value, track, replaces }, () => {
    discardDraft(draft);
    if (amendment) amend(undefined);
    onChange(undefined);
  });
  const { overturns, ambiguous, replaces: replaced } = action.outcome ?? {};

  const { Unread } = kindNamed(proposal.kind) ?? {};
  const verb = choices.find(([choice]) => choice === value)?.[2];
  const tick = (id: string, isAlways = false) => (
    <input
      type="checkbox"
      checked={isAlways || ticked.includes(id)}
      disabled={isAlways}
      onChange={({ target }) =>
        setTicked(target.checked ? [...ticked, id] : ticked.filter((each) => each !== id))
      }
    />
  );
  const isOwn = ({ id, actor }: Decision) =>
    actor === session.actor && !ticked.includes(id) && replaced?.includes(id);

  return (
    <div className="decision-form stack">
      <div className="decision-choices" role="radiogroup" aria-label="Your decision">
        {choices.map(([choice, label]) => (
          <label key={choice} className="choice">
            <input
              type="radio"
              name="decision"
              checked={choice === value}
              onChange={() => onChange(choice)}
            />
            {label}
          </label>
        ))}
      </div>
      {inForce.map((decision) => (
        <label key={decision.id} className="choice">
          {tick(decision.id, isOwn(decision))} Replace <StatusBadge status={decision.value} /> by{" "}
          <Actor actor={decision.actor} />
        </label>
      ))}
      {rivals.map((id) => (
        <label key={id} className="choice">
          {tick(id)} Replace the competing {revisionName(proposal, id)}
        </label>
      ))}
      {ambiguous && (
        <Notice tone="warn">
          Tick what this decision replaces, or the proposal will stand as ambiguous.
        </Notice>
      )}
      {value.startsWith("accepted") && Unread && <Unread />}
      <UnsentList
        proposalId={proposal.id}
        unsent={unsent}
        leftBehind={offered && !amendment ? [...leftBehind, "your edits to it"] : leftBehind}
        noteOf={(id) => id !== revision.id && revisionName(proposal, id)}
      />
      <Composer
        optional
        draft={draft}
        label="Reason"
        submitLabel={`${verb} ${amendment?.words ?? `revision ${revision.number}`}`}
        action={action}
        confirm={overturns ? overturning(`Revision ${revision.number} was accepted.`) : undefined}
        onSubmit={(text) =>
          action.run({
            ...amendment?.fields,
            revision: revision.id,
            value,
            message: text || undefined,
            track,
            replaces,
            overturn: overturns,
            readAll: false,
          })
        }
        onClose={() => onChange(undefined)}
      >
        {trackField}
      </Composer>
    </div>
  );
}
