import { useState } from "react";
import type { Action } from "../api/action.ts";
import type { Input } from "../api/client.ts";
import { session } from "../api/session.ts";
import { Composer } from "../ui/composer.tsx";
import { Notice } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { Actor } from "../ui/labels.tsx";
import type { Amendment } from "./amendment.ts";
import { StatusBadge } from "./badges.tsx";
import { useTrack } from "./comment-form.tsx";
import { useReview } from "./context.ts";
import { type Decision, revisionName } from "./model.ts";

type Value = Decision["value"];

const choices: [value: Value, label: string, verb: string][] = [
  ["accepted", "Accept", "Accept"],
  ["accepted_with_follow_up", "Accept with follow-up", "Accept"],
  ["needs_changes", "Request changes", "Send back"],
  ["needs_clarification", "Request clarification", "Send back"],
  ["rejected", "Reject", "Reject"],
];

export function DecisionForm(props: {
  draft: string;
  value: Value;
  action: Action<Input<"decide">>;
  amendment?: Amendment;
  /** How many comments go with the decision. */
  pendingCount: number;
  disabled: boolean;
  /** With no value, the form closes. */
  onChange: (value: Value | undefined) => void;
}) {
  const { value, action, amendment, pendingCount, onChange } = props;
  const { proposal, revision } = useReview();
  const [track, trackField] = useTrack();
  const [chosen, setTicked] = useState<string[]>();

  const standing = proposal.decisions.filter(
    (each) => each.revisionId === revision.id && !each.replaced,
  );
  // Whoever sent it back and now decides again means to replace their own request.
  const ticked =
    chosen ??
    standing
      .filter((each) => each.actor === session.actor && each.value.startsWith("needs_"))
      .map(({ id }) => id);
  const rivals = revision.head ? proposal.heads.filter((id) => id !== revision.id) : [];
  const offered = [...standing.map(({ id }) => id), ...rivals];
  const replaces = offered.filter((id) => ticked.includes(id));
  const conflicts = [
    ...standing.filter((each) => each.value !== value).map(({ id }) => id),
    ...rivals,
  ];

  const mustSendFirst = amendment !== undefined && pendingCount > 0;
  const verb = choices.find(([choice]) => choice === value)?.[2];
  const tick = (id: string) => (
    <input
      type="checkbox"
      checked={ticked.includes(id)}
      onChange={({ target }) =>
        setTicked(target.checked ? [...ticked, id] : ticked.filter((each) => each !== id))
      }
    />
  );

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
      {standing.map((decision) => (
        <label key={decision.id} className="choice">
          {tick(decision.id)} Replace <StatusBadge status={decision.value} /> by{" "}
          <Actor actor={decision.actor} />
        </label>
      ))}
      {rivals.map((id) => (
        <label key={id} className="choice">
          {tick(id)} Replace the competing {revisionName(proposal, id)}
        </label>
      ))}
      {conflicts.some((id) => !ticked.includes(id)) && (
        <Notice tone="warn">
          Tick what this decision replaces, or the proposal will stand as ambiguous.
        </Notice>
      )}
      {mustSendFirst && (
        <Notice tone="warn">
          Send your pending comments first, then accept {amendment.words}.
        </Notice>
      )}
      <Composer
        optional
        draft={props.draft}
        label="Reason"
        submitLabel={`${verb} ${amendment?.words ?? `revision ${revision.number}`}`}
        action={action}
        disabled={props.disabled || mustSendFirst}
        onSubmit={(text) =>
          action.run({
            ...amendment?.fields,
            revision: revision.id,
            value,
            message: text || undefined,
            track,
            replaces,
          })
        }
        onClose={() => onChange(undefined)}
      >
        {trackField}
        {pendingCount > 0 && !amendment && (
          <span className="meta">Goes with {count(pendingCount, "pending comment")}</span>
        )}
      </Composer>
    </div>
  );
}
