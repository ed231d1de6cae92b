import { Check } from "lucide-react";
import { useEffect } from "react";
import type { Output } from "../api/client.ts";
import { useAmendment } from "../review/amendment.ts";
import { useTrack } from "../review/comment-form.tsx";
import { useReview } from "../review/context.ts";
import { revisionHref } from "../review/model.ts";
import { useDecision } from "../review/use-decision.ts";
import { Composer, useOptionalDraft } from "../ui/composer.tsx";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { Badge, InlineCode } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import { Section } from "../ui/page.tsx";
import { SmallDiff } from "../ui/small-diff.tsx";
import { compareTexts } from "../ui/small-diff-rows.ts";
import { factHref } from "./addresses.ts";
import { ChangedCitations, Citations, placeOf } from "./citations.tsx";
import type { Edit } from "./edit.tsx";
import { Marks } from "./marks.tsx";

type Comparison = Output<"fact.compare">;

/** A decision that would replace another is left to the decision form, which can name it. */
function useIsUndecided(): boolean {
  const { proposal, revision } = useReview();
  return revision.head && revision.status === "open" && proposal.heads.length === 1;
}

export function FactChange({ fact, before, reconfirms, acceptedAs, comments }: Comparison) {
  const isUndecided = useIsUndecided();
  const isCommented = ({ path }: { path: string }) => comments?.some((each) => each.path === path);
  return (
    <div className="stack state-fact">
      {before && before.text !== fact.text ? (
        <SmallDiff rows={compareTexts([before.text], [fact.text])} />
      ) : (
        <p className="state-statement">
          <InlineCode text={fact.text} />
        </p>
      )}
      {before ? (
        <ChangedCitations before={before.citations} after={fact.citations} />
      ) : (
        <Citations citations={fact.citations.filter((each) => each.quote || !isCommented(each))} />
      )}
      {comments?.map(({ id, proposalId, revisionId, body, path, lines, quote }) => (
        <div key={id} className="stack">
          {path && quote && <Citations citations={[{ path, lines, quote }]} />}
          <p>
            <Link href={revisionHref(proposalId, revisionId, id)}>Said in review</Link>
            {path && !quote && ` on ${path}`}: <InlineCode text={body} />
          </p>
        </div>
      ))}
      {acceptedAs && (
        <Notice tone="accent">
          Accepted as <Link href={factHref(acceptedAs.id)}>{acceptedAs.text}</Link>
        </Notice>
      )}
      {isUndecided && <Answers text={fact.text} reconfirms={reconfirms} />}
    </div>
  );
}

function Answers({ text, reconfirms }: { text: string; reconfirms: boolean }) {
  const { revision } = useReview();
  const [track] = useTrack();
  const form = useOptionalDraft(`reword:${revision.id}`);
  const slot = `reconfirm:${revision.id}`;
  const [amendment, amend] = useAmendment(revision.id);
  const reword = useDecision("fact.accept", form.draft, { value: "accepted", track }, () => {
    form.finish();
    amend(undefined);
  });
  const accept = useDecision("decide", slot, { value: "accepted", track });
  const retire = useDecision("decide", `${slot}:retire`, { value: "rejected", track });
  const decision = { revision: revision.id, track };
  // Every way of accepting takes the typed words, also the decision bar's.
  const wording = form.typed?.trim() && form.typed !== text ? form.typed : undefined;
  useEffect(() => {
    if (amendment?.fields.text === wording) return;
    const fields = { text: wording };
    amend(wording ? { operation: "fact.accept", fields, words: "in your words" } : undefined);
  }, [amendment, amend, wording]);
  if (form.isOpen) {
    return (
      <Composer
        draft={form.draft}
        initialText={text}
        label="The fact in your words"
        submitLabel="Accept this wording"
        action={reword}
        onSubmit={(typed) => reword.run({ ...decision, text: typed })}
        onClose={form.close}
      />
    );
  }
  return (
    <>
      {reconfirms && <p className="muted">Does it hold on this code?</p>}
      <div className="marks">
        <Button disabled={reword.disabled} onClick={form.open}>
          Reword…
        </Button>
        {reconfirms && (
          <>
            <Button
              disabled={retire.disabled}
              onClick={() => retire.run({ ...decision, value: "rejected" })}
            >
              Retire it
            </Button>
            <Button
              icon={Check}
              disabled={accept.disabled}
              onClick={() => accept.run({ ...decision, value: "accepted" })}
            >
              Reconfirm it
            </Button>
          </>
        )}
      </div>
      <Outcome action={retire.progress.phase === "idle" ? accept : retire} />
    </>
  );
}

export function SimilarFacts({ similar, edits }: Comparison & { edits: Edit[] }) {
  const isUndecided = useIsUndecided();
  if (similar.length === 0) return null;
  return (
    <Section title="Similar facts">
      <ul className="rows" aria-label="Similar facts">
        {similar.map(({ id, text, citations, stale }) => (
          <li key={id} className="stack state-similar">
            <div>
              <Link href={factHref(id)}>
                <InlineCode text={text} />
              </Link>
              <p className="meta">
                <span className="mono">{citations.map(placeOf).join(", ") || id}</span>
                <Marks stale={stale} />
              </p>
            </div>
            {edits.some((edit) => edit.id === id) ? (
              <p>
                <Badge tone="accent">This proposal replaces it</Badge>
              </p>
            ) : (
              isUndecided && <Replace fact={id} />
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Replace({ fact }: { fact: string }) {
  const { revision } = useReview();
  const [track] = useTrack();
  const [amendment] = useAmendment(revision.id);
  const form = useOptionalDraft(`replace:${revision.id}:${fact}`);
  const action = useDecision("fact.accept", form.draft, { value: "accepted", track }, form.finish);
  if (!form.isOpen) {
    return (
      <div>
        <Button onClick={form.open}>Accept in its place…</Button>
      </div>
    );
  }
  return (
    <Composer
      optional
      draft={form.draft}
      label="Reason for replacing it"
      submitLabel="Accept and replace"
      action={action}
      onSubmit={(text) => {
        const message = text || undefined;
        action.run({
          ...amendment?.fields,
          revision: revision.id,
          replaces: [fact],
          message,
          track,
        });
      }}
      onClose={form.close}
    />
  );
}
