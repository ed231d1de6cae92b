import { Check, CircleDot, Hourglass, MessageSquare, X } from "lucide-react";
import { kindNamed } from "../app/feature.ts";
import { ChangeSize, StatusBadge } from "../review/badges.tsx";
import { revisionHref } from "../review/model.ts";
import { Notice, Problem } from "../ui/feedback.tsx";
import { count, formatNumber } from "../ui/format.ts";
import { Actor, Badge, InlineCode } from "../ui/labels.tsx";
import { Row } from "../ui/rows.tsx";
import type { Item, Selection } from "./selection.ts";

export function InboxRow(props: {
  item: Item;
  selection: Selection;
  grouped: boolean;
  all: boolean;
}) {
  const { item, selection, grouped, all } = props;
  const Icon = kindNamed(item.kind)?.icon ?? CircleDot;
  const ticked = selection.chosen.find(({ id }) => id === item.id);
  const error = selection.failures.find((each) => each.item.id === item.id)?.error;
  return (
    <li className="ticked-row">
      <Tick label={`Select ${item.title}`} items={[item]} selection={selection} />
      <Row
        href={revisionHref(item.id, item.revisionId)}
        icon={<Icon role="img" aria-hidden={false} aria-label={item.kind} data-tone="accent" />}
        title={<InlineCode text={item.title} />}
        marks={<Signals item={item} all={all} />}
        at={item.occurredAt}
      >
        {!grouped && <Actor actor={item.actor} />}
        {!grouped && item.origin && <span className="truncate wide-only">{item.origin}</span>}
        {item.revisionCount > 1 && <span>{count(item.revisionCount, "revision")}</span>}
        {item.size && <ChangeSize {...item.size} />}
      </Row>
      {item.overlaps.some(
        ({ id }) => ticked && selection.chosen.some((each) => each.id === id),
      ) && (
        <Notice tone="warn">
          It changes the same lines as another that you selected, so only one of them can land.
        </Notice>
      )}
      {ticked && ticked.revisionId !== item.revisionId && (
        <Notice tone="warn">
          It was revised after you selected it, so it will be left as it is.
        </Notice>
      )}
      {error && <Problem message={error.message} hint={error.hint} />}
    </li>
  );
}

export function Tick(props: { label: string; items: Item[]; selection: Selection }) {
  const { items, selection } = props;
  return (
    <label className="tick">
      <input
        type="checkbox"
        aria-label={props.label}
        checked={items.every(selection.has)}
        onChange={({ target }) => selection.set(items, target.checked)}
      />
    </label>
  );
}

/** Whatever waits is open, so that is said only among `all` proposals. */
function Signals({ item, all }: { item: Item; all: boolean }) {
  const { passed, failed } = item.checks;
  return (
    <>
      {item.commentCount > 0 && (
        <span className="meta signal" title={count(item.commentCount, "comment")}>
          <MessageSquare /> {formatNumber(item.commentCount)}
        </span>
      )}
      {passed + failed > 0 && (
        <span className="meta signal">
          {failed ? <X data-tone="bad" /> : <Check data-tone="good" />}
          {failed ? `${count(failed, "check")} failed` : count(passed, "check")}
        </span>
      )}
      {item.openQuestions > 0 && (
        <Badge tone={item.blockingQuestions ? "warn" : "neutral"}>
          {item.blockingQuestions
            ? count(item.blockingQuestions, "blocking question")
            : count(item.openQuestions, "question")}
        </Badge>
      )}
      {item.blocked.length > 0 && (
        <Badge tone="warn" title={item.blocked.join(", ")}>
          <Hourglass /> Blocks an agent
        </Badge>
      )}
      {item.overlaps.length > 0 && (
        <Badge tone="warn" title={item.overlaps.map(({ title }) => title).join("\n")}>
          Same lines as {count(item.overlaps.length, "other")}
        </Badge>
      )}
      {item.overtaken ? (
        <Badge title="Its base has moved on, so it can no longer be accepted">Overtaken</Badge>
      ) : (
        (all || item.status !== "open") && <StatusBadge status={item.status} />
      )}
    </>
  );
}
