import type { MemoryEntry } from "../../src/kinds/records/schema/memory.ts";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { EvidenceList } from "../review/evidence.tsx";
import { Composer, useOptionalDraft } from "../ui/composer.tsx";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { labelOf } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";
import { ButtonLink, Link, withQuery } from "../ui/link.tsx";
import { Section } from "../ui/page.tsx";
import { Row } from "../ui/rows.tsx";
import { subjectOf } from "./addresses.ts";
import { Citations } from "./citations.tsx";
import { Marks, statusName } from "./marks.tsx";
import { FieldList, isEmpty } from "./value.tsx";
import { nouns } from "./words.ts";

type Shown = Output<"state.show">;

const TITLE_CHARACTERS = 160;

/** Shown in other ways, or of use to programs alone. The JSON has them all. */
const UNLISTED = new Set(
  `id status citations evidence_refs latest_journal_entry_id as_of created_at updated_at memory_key
   promotion_status`.split(/\s+/),
);

/** These only classify the record, so they come last. */
const FILING = new Set(["type", "primary_family", "secondary_families", "state_traits", "scope"]);

export function titleOf({ id, state }: Shown): string {
  const title = state.summary ?? state.name;
  return typeof title === "string" && title.trim() && title.length <= TITLE_CHARACTERS ? title : id;
}

export function Item({ item, isNow }: { item: Shown; isNow: boolean }) {
  const { id, collection, state } = item;
  const fact = collection === "memory" ? (state as MemoryEntry) : undefined;
  const status = fact ? (fact.status ?? "active") : state.status;
  const stale = isNow ? item.stale : null;
  const fields = Object.entries(state).filter(
    ([field, value]) => !UNLISTED.has(field) && !isEmpty(value) && value !== titleOf(item),
  );

  return (
    <>
      <Section title={labelOf(nouns[collection])}>
        <p className="meta">
          <Link
            className="mono truncate"
            title="Its events"
            href={withQuery("/stream", { subject: subjectOf(item) })}
          >
            {id}
          </Link>
          <span className="marks">
            <Marks
              status={typeof status === "string" ? statusName(collection, status) : null}
              stale={stale}
              disputed={item.heads.length > 1}
            />
          </span>
        </p>
        {stale && (
          <Notice
            tone="warn"
            action={
              stale.proposalId && (
                <ButtonLink href={`/proposals/${stale.proposalId}`}>
                  Reconfirm, reword or retire
                </ButtonLink>
              )
            }
          >
            {stale.reason}
          </Notice>
        )}
        {collection === "action" && (
          <Notice tone="accent">This records an approval. Countersign never carries it out.</Notice>
        )}
        <Citations citations={fact?.citations ?? []} />
        <FieldList fields={fields.toSorted(([a], [b]) => +FILING.has(a) - +FILING.has(b))} />
        <details className="disclosure">
          <summary>JSON</summary>
          <pre>{JSON.stringify(state, null, 2)}</pre>
        </details>
        {isNow && fact && status !== "superseded" && status !== "rejected" && (
          <>
            <Always fact={id} isOn={fact.layer === "foundation"} />
            <Retire fact={id} />
          </>
        )}
      </Section>
      {isNow && <Pending item={item} />}
      {(collection === "record" || item.evidence.length > 0) && (
        <Section title="Evidence" aside={item.evidence.length === 0 && "It cites none"}>
          {item.evidence.length > 0 && <EvidenceList evidence={item.evidence} />}
        </Section>
      )}
    </>
  );
}

function Pending({ item: { proposals, rollups } }: { item: Shown }) {
  return (
    <>
      {proposals.length > 0 && (
        <Section title="Waiting proposals">
          <ul className="rows">
            {proposals.map(({ id, title }) => (
              <li key={id}>
                <Row href={`/proposals/${id}`} title={title} />
              </li>
            ))}
          </ul>
        </Section>
      )}
      {rollups.length > 0 && (
        <Section title="Open rollups">
          <ul className="rows">
            {rollups.map(({ eventId, summary, held }) => (
              <li key={eventId}>
                <Row
                  href={`/events/${eventId}`}
                  title={summary}
                  marks={
                    <Badge tone={held ? "neutral" : "warn"}>
                      {held ? "Waits for a decision" : "Due"}
                    </Badge>
                  }
                />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

function Always({ fact, isOn }: { fact: string; isOn: boolean }) {
  const action = useAction("fact.always", fact);
  return (
    <>
      <div className="marks">
        <Button disabled={action.disabled} onClick={() => action.run({ fact, off: isOn })}>
          {isOn ? "Stop always telling it" : "Always tell it"}
        </Button>
        <span className="muted">
          {isOn ? "Every agent is told this first." : "Agents are told this when it is relevant."}
        </span>
      </div>
      <Outcome action={action} />
    </>
  );
}

function Retire({ fact }: { fact: string }) {
  const form = useOptionalDraft(`retire:${fact}`);
  const action = useAction("fact.retire", fact, form.finish);
  if (!form.isOpen) {
    return (
      <div>
        <Button disabled={action.disabled} onClick={form.open}>
          Retire…
        </Button>
      </div>
    );
  }
  return (
    <Composer
      optional
      draft={form.draft}
      label="Why agents should no longer be told this"
      submitLabel="Retire the fact"
      action={action}
      onSubmit={(text) => action.run({ fact, message: text || undefined })}
      onClose={form.close}
    />
  );
}
