import { useAction } from "../api/action.ts";
import { Composer, useOptionalDraft } from "../ui/composer.tsx";
import { Button } from "../ui/controls.tsx";
import { Badge } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";
import { StatusBadge } from "./badges.tsx";
import { Byline } from "./byline.tsx";
import { useReview } from "./context.ts";
import { type Decision, revisionName } from "./model.ts";
import { HowToEnrol, ProvenanceMarks } from "./provenance.tsx";

export function Decisions() {
  const { proposal } = useReview();
  const form = useOptionalDraft(`withdrawal:${proposal.id}`);
  const withdraw = useAction("withdraw", proposal.id, form.finish);
  const isUnfinished = /^(open|ambiguous|needs_)/.test(proposal.status);

  return (
    <Section
      title="Decisions"
      aside={
        isUnfinished && (
          <Button look="quiet" onClick={form.open}>
            Withdraw
          </Button>
        )
      }
    >
      {proposal.decisions.map((decision) => (
        <DecisionCard key={decision.id} decision={decision} counts />
      ))}
      {proposal.unverified.map((decision) => (
        <DecisionCard key={decision.id} decision={decision} counts={false} />
      ))}
      {form.isOpen && (
        <Composer
          optional
          draft={form.draft}
          label="Reason to withdraw"
          submitLabel="Withdraw proposal"
          action={withdraw}
          onSubmit={(text) => withdraw.run({ proposal: proposal.id, message: text || undefined })}
          onClose={form.close}
        />
      )}
    </Section>
  );
}

function DecisionCard({ decision, counts }: { decision: Decision; counts: boolean }) {
  const { proposal } = useReview();
  return (
    <article className="thread">
      <div className="remark" data-replaced={decision.replaced}>
        <Byline of={decision} />
        <p className="meta verdict">
          {counts ? (
            <StatusBadge status={decision.value} />
          ) : (
            <Badge>Unverified: {decision.value.replaceAll("_", " ")}</Badge>
          )}
          {revisionName(proposal, decision.revisionId)}
          {decision.policy && <Link href={`/events/${decision.policy}`}>by a policy</Link>}
          {decision.replaced && <Badge>Replaced</Badge>}
          <ProvenanceMarks of={decision.provenance} />
        </p>
        {decision.body && <Markdown text={decision.body} />}
      </div>
      {!counts && (
        <div className="remark stack muted">
          <HowToEnrol actor={decision.actor} of={decision.provenance} />
        </div>
      )}
    </article>
  );
}
