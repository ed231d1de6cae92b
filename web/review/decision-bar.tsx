import "./decision.css";
import { ArrowRight, Check, TriangleAlert } from "lucide-react";
import { useAction } from "../api/action.ts";
import type { Input } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { discardDraft, focusDraft } from "../ui/composer.tsx";
import { Button } from "../ui/controls.tsx";
import { Outcome } from "../ui/feedback.tsx";
import { count, shortId } from "../ui/format.ts";
import { useShortcuts } from "../ui/keys.ts";
import { Link } from "../ui/link.tsx";
import { useStored } from "../ui/stored.ts";
import { useAmendment } from "./amendment.ts";
import { StatusBadge } from "./badges.tsx";
import { useReview } from "./context.ts";
import { DecisionForm } from "./decision-form.tsx";
import { type Decision, revisionHref } from "./model.ts";
import { asInput, forgetSent } from "./pending.ts";
import { SendPending } from "./send-pending.tsx";

export function DecisionBar() {
  const { proposal, revision, forms, pending, discuss } = useReview();
  const draft = `decision:${proposal.id}`;
  const [value, setValue] = useStored<Decision["value"] | undefined>(
    `deciding:${proposal.id}`,
    undefined,
  );
  const [offered, amend] = useAmendment(revision.id);
  const amendment = value?.startsWith("accepted") ? offered : undefined;
  const comments = pending.filter(({ place }) => place.revisionId === revision.id).map(asInput);
  const unsent = forms.length - pending.length;

  function finish() {
    discardDraft(draft);
    if (amendment) amend(undefined);
    setValue(undefined);
  }
  const decide = useAction(amendment?.operation ?? "decide", proposal.id, finish);
  const submit = useAction("submit", proposal.id, (_, sent) => {
    forgetSent(proposal.id, sent);
    finish();
  });
  const withComments = {
    ...submit,
    run: ({ revision: id, ...decision }: Input<"decide">) =>
      submit.run({ revision: id, comments, decision }),
  };
  const action = comments.length > 0 ? withComments : decide;
  const blocking = proposal.questions.filter((each) => each.blocking && each.status !== "answered");
  const decidable = revision.head && revision.status !== "withdrawn";

  const begin = (chosen: Decision["value"]) => () => {
    if (!decidable) return;
    setValue(chosen);
    focusDraft(draft);
  };
  useShortcuts("Review", [
    { keys: "a", label: "Accept…", run: begin("accepted") },
    { keys: "r", label: "Request changes…", run: begin("needs_changes") },
    { keys: "R", label: "Reject…", run: begin("rejected") },
  ]);

  return (
    <section className="decision-bar" aria-label="Decision">
      <div className="meta" role="status">
        <span>
          <strong>Revision {revision.number}</strong>{" "}
          <span className="mono wide-only">{shortId(revision.id)}</span>
        </span>
        {revision.status !== "open" && <StatusBadge status={revision.status} />}
        {revision.status === "ambiguous" && (
          <span>Decisions disagree. A new one must replace them.</span>
        )}
        {!revision.head && <span>No longer the head, so it cannot be decided.</span>}
        {blocking.length > 0 && (
          <button type="button" className="choice" onClick={discuss}>
            <TriangleAlert data-tone="warn" />
            Acceptance waits for {count(blocking.length, "answer")}
          </button>
        )}
        {proposal.unverified.length > 0 && (
          <button type="button" className="choice" onClick={discuss}>
            <TriangleAlert data-tone="warn" />
            {count(proposal.unverified.length, "unverified decision")}
          </button>
        )}
        {unsent > 0 && <span>{count(unsent, "unsent comment")}</span>}
        <SendPending />
        {revision.status !== "open" && <NextWaiting />}
      </div>
      {value ? (
        <DecisionForm
          {...{ draft, value, action, amendment }}
          pendingCount={comments.length}
          disabled={!decidable}
          onChange={setValue}
        />
      ) : (
        <>
          <div className="decision-buttons">
            <Button disabled={!decidable} onClick={begin("rejected")}>
              Reject
            </Button>
            <Button disabled={!decidable} onClick={begin("needs_changes")}>
              Request changes
            </Button>
            <Button
              look={revision.status === "open" ? "primary" : "plain"}
              icon={Check}
              disabled={!decidable}
              onClick={begin("accepted")}
            >
              Accept {offered?.words}
            </Button>
          </div>
          {action.busy && <Outcome action={action} />}
        </>
      )}
    </section>
  );
}

function NextWaiting() {
  const { proposal } = useReview();
  const next = useRead("inbox", { limit: 2 }).data?.items.find(({ id }) => id !== proposal.id);
  if (!next) return null;
  return (
    <Link
      className="button"
      data-look="quiet"
      title={next.title}
      href={revisionHref(next.id, next.revisionId)}
    >
      Next in the inbox <ArrowRight />
    </Link>
  );
}
