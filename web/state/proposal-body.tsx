import "./state.css";
import { useRef } from "react";
import type { Collision } from "../../src/kinds/records/merge.ts";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useReview } from "../review/context.ts";
import { revisionHref } from "../review/model.ts";
import { ChangeBar, ChangesSince } from "../review/round.tsx";
import { Button } from "../ui/controls.tsx";
import { Loaded, Notice, Outcome } from "../ui/feedback.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { useGo } from "../ui/link.tsx";
import { Section } from "../ui/page.tsx";
import { useChoices } from "./collisions.tsx";
import { type Edit, EditCard } from "./edit.tsx";
import { FactChange, SimilarFacts } from "./fact.tsx";

export function ProposalBody() {
  const query = useRead("state.changes", { proposal: useReview().revision.id });
  return (
    <>
      <ChangeBar />
      <ChangesSince />
      <Loaded query={query}>{(changes) => <Changes {...changes} />}</Loaded>
    </>
  );
}

function Changes(changes: Output<"state.changes">) {
  const { edits, collisions, evidence, resolvedEvidence, status } = changes;
  const { revision } = useReview();
  const body = useFieldKeys();
  const memory = edits.find(({ collection }) => collection === "memory");
  const factEdit = memory && statesAFact(memory) ? memory : undefined;
  const comparison = useRead("fact.compare", factEdit && { proposal: revision.id });
  const overtaken = edits.filter(({ stale }) => stale).map(({ id }) => id);
  const applied = status.startsWith("accepted");
  // What a packet said of a ref is worth showing only where no event here says the same.
  const packed = resolvedEvidence.filter(
    ({ summary }) => !evidence.some(({ headline }) => headline === summary),
  );

  return (
    <div className="stack state-review" ref={body}>
      {overtaken.length > 0 && revision.head && (
        <Overtaken ids={overtaken} collisions={collisions} />
      )}
      {edits.map((edit) => (
        <EditCard key={edit.collection + edit.id} edit={edit} applied={applied}>
          {edit === factEdit && isRemembered(edit) && (
            <Loaded query={comparison}>{(compared) => <FactChange {...compared} />}</Loaded>
          )}
        </EditCard>
      ))}
      {comparison.data && <SimilarFacts {...comparison.data} edits={edits} />}
      {packed.length > 0 && (
        <Section title="Quoted by its packet">
          {packed.map(({ ref, summary }) => (
            <blockquote key={ref}>
              {summary}
              <p className="meta mono">{ref}</p>
            </blockquote>
          ))}
        </Section>
      )}
    </div>
  );
}

/** False for an edit that only marks a fact as promoted or replaced. */
function statesAFact({ changes }: Edit): boolean {
  return changes.some(({ field }) => ["summary", "content", "citations"].includes(field));
}

/** A model's memory entry chooses more than its words, so all of its fields are shown. */
function isRemembered({ id }: Edit): boolean {
  return id.startsWith("fact.");
}

function Overtaken({ ids, collisions }: { ids: string[]; collisions: Collision[] }) {
  const { proposal, revision } = useReview();
  const { choices, fields, forget } = useChoices(proposal.id, collisions);
  const go = useGo();
  const action = useAction("state.refresh", proposal.id, ({ revisionId }) => {
    forget();
    go(revisionHref(proposal.id, revisionId));
  });
  const refresh = (
    <Button
      disabled={action.disabled || !choices}
      onClick={() => action.run({ proposal: revision.id, ...choices })}
    >
      Refresh it
    </Button>
  );
  return (
    <>
      <Notice tone="warn" action={refresh}>
        {ids.join(" and ")} changed after this was proposed, so it cannot be accepted. Refreshing
        makes a new revision on what is there now, with the edits of both.
        {!choices && " First choose where they collide."}
      </Notice>
      {fields}
      <Outcome action={action} />
    </>
  );
}

/** The cursor is the focus itself, which moves among the comment buttons under the returned ref. */
function useFieldKeys() {
  const body = useRef<HTMLDivElement>(null);
  function stopAt(offset: number) {
    const stops = [...(body.current?.querySelectorAll<HTMLElement>("[data-stop]") ?? [])];
    const current = stops.findLastIndex((stop) => stop.parentElement?.matches(":focus-within"));
    return stops[Math.max(0, current + offset)];
  }
  useShortcuts("Fields", [
    { keys: "j", label: "Next field", run: () => stopAt(1)?.focus() },
    { keys: "k", label: "Previous field", run: () => stopAt(-1)?.focus() },
    { keys: "c", label: "Comment on the field", run: () => stopAt(0)?.click() },
  ]);
  return body;
}
