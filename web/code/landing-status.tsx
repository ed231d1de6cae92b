import { Fragment } from "react";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { isShared } from "../api/server.ts";
import { session } from "../api/session.ts";
import { useReview } from "../review/context.ts";
import { LandButton, useLanding } from "../review/landing.tsx";
import { revisionHref } from "../review/model.ts";
import { useDeciding } from "../review/use-decision.ts";
import { Button } from "../ui/controls.tsx";
import { Notice } from "../ui/feedback.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { Actor, InlineCode, Time } from "../ui/labels.tsx";
import { Link, useGo } from "../ui/link.tsx";

type Status = Output<"code.status">;

const hrefOf = ({ id }: { id: string }) => `/proposals/${id}`;

/** Its place in a stack, the others that touch its lines, and whether it has landed. */
export function LandingStatus() {
  const { proposal } = useReview();
  // No event says that git has a new commit.
  const polled = proposal.status.startsWith("accepted");
  const { data } = useRead("code.status", { proposal: proposal.id }, { polled });
  const { action, outcome } = useLanding(proposal.id);
  if (!data) return null;
  const { stack, overlaps, landed, landsOn, objections } = data;
  return (
    <>
      {stack.length > 1 && <Stack stack={stack} />}
      {overlaps.length > 0 && <Overlaps overlaps={overlaps} />}
      {objections.map((each) => (
        <Objection key={each.id} {...each} />
      ))}
      {landed && (
        <Notice tone="accent">
          Landed on {landed.branch} as <code>{landed.commit.slice(0, 7)}</code>
          {landed.undone && ", and undone since"}.
        </Notice>
      )}
      {landsOn && !isShared && objections.length === 0 && (
        <Notice
          tone="accent"
          action={
            !landsOn.commit && (
              <LandButton
                action={action}
                revisions={[proposal.revisionId]}
                branch={landsOn.branch}
              />
            )
          }
        >
          Accepted, and not landed yet.{landsOn.commit && ` It is committed on ${landsOn.branch}.`}
        </Notice>
      )}
      {!landed && outcome}
    </>
  );
}

function Objection(objection: Status["objections"][number]) {
  const { actor, occurredAt, value, reason, proposalId, revisionId } = objection;
  const { proposal, revision } = useReview();
  const { begin } = useDeciding();
  return (
    <Notice
      tone="bad"
      action={
        <span className="inline">
          {revisionId !== revision.id && (
            <Link className="button" href={revisionHref(proposalId, revisionId)}>
              Read why
            </Link>
          )}
          {revision.id === proposal.revisionId && (
            <Button disabled={!!session.refused.decide} onClick={() => begin("accepted")}>
              Decide again
            </Button>
          )}
        </span>
      }
    >
      <span className="clamp">
        <strong>
          Accepted, but also {value === "rejected" ? "rejected" : "sent back"}
          {reason ? ":" : "."}
        </strong>{" "}
        {reason && <InlineCode text={reason} />}
      </span>
      <span className="meta">
        <Actor actor={actor} /> <Time at={occurredAt} /> It cannot land or pass the gate until a
        person decides again.
      </span>
    </Notice>
  );
}

function Stack({ stack }: Pick<Status, "stack">) {
  const { proposal } = useReview();
  const go = useGo();
  const index = stack.findIndex(({ id }) => id === proposal.id);
  const [below, above] = [stack[index - 1], stack[index + 1]];
  useShortcuts("Stack", [
    { keys: "[", label: "Down the stack", run: () => below && go(hrefOf(below)) },
    { keys: "]", label: "Up the stack", run: () => above && go(hrefOf(above)) },
  ]);
  const step = (label: string, to?: Status["stack"][number]) =>
    to && (
      <Link className="button" title={to.title} href={hrefOf(to)}>
        {label}
      </Link>
    );
  return (
    <Notice
      tone="accent"
      action={
        <nav className="inline" aria-label="Stack">
          {step("Down", below)}
          {step("Up", above)}
        </nav>
      }
    >
      <span className="clamp">
        <strong>
          {index + 1} of {stack.length} in a stack.
        </strong>{" "}
        {below && `It rests on “${below.title}”.`}
      </span>
    </Notice>
  );
}

function Overlaps({ overlaps }: Pick<Status, "overlaps">) {
  return (
    <Notice tone="warn">
      <span className="clamp">
        <strong>It changes the same lines as</strong>{" "}
        {overlaps.map((other, index) => (
          <Fragment key={other.id}>
            {index > 0 && "; "}
            <Link href={hrefOf(other)}>{other.title}</Link>
            {other.accepted && " (accepted)"} in {other.paths.join(", ")}
          </Fragment>
        ))}
        .
      </span>
    </Notice>
  );
}
