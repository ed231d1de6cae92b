import type { SyntheticEvent } from "react";
import type { Output } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { Byline } from "../review/byline.tsx";
import { EvidenceList } from "../review/evidence.tsx";
import { Button } from "../ui/controls.tsx";
import { labelOf } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";
import { Link, useGo } from "../ui/link.tsx";
import { Section } from "../ui/page.tsx";
import { Paged } from "../ui/rows.tsx";
import { itemHref } from "./addresses.ts";
import { ChangedCitations, type Citation } from "./citations.tsx";
import { FieldDiff, isMinor, Journal } from "./diff.tsx";

type Version = Output<"state.history">["versions"][number];

export function Timeline(props: { subject: string; shown?: string; heads: string[] }) {
  const { subject, shown, heads } = props;
  const query = usePages("state.history", { id: subject }, "before");
  return (
    <Section title="Timeline" aside={<PointForm subject={subject} />}>
      <Paged query={query} itemsOf={({ versions }) => versions}>
        {(versions) => (
          <ol className="timeline" aria-label="Versions">
            {versions.map((version) => (
              <li key={version.id} className="stack" aria-current={version.id === shown}>
                <Entry
                  {...{ subject, version }}
                  competes={heads.length > 1 && heads.includes(version.id)}
                />
              </li>
            ))}
          </ol>
        )}
      </Paged>
    </Section>
  );
}

function PointForm({ subject }: { subject: string }) {
  const go = useGo();
  function view(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const minute = event.currentTarget.querySelector("input")?.value;
    // The field is in the reader's own zone, and a minute stands for its end.
    go(itemHref(subject, new Date(`${minute}:59.999`).toJSON() ?? undefined));
  }
  return (
    <form className="inline" aria-label="View at a time" onSubmit={view}>
      <input type="datetime-local" aria-label="Time" required />
      <Button type="submit">View then</Button>
    </form>
  );
}

function Entry(props: { subject: string; version: Version; competes: boolean }) {
  const { subject, version, competes } = props;
  const { id, how, proposalId, parents, evidence } = version;
  // A first version would list every field, and a removal too.
  const isWhole = parents.length === 0 || how === "removed";
  const chosen = isWhole ? [] : version.changes.filter((change) => !isMinor(change));
  const cited = subject.startsWith("memory:") && chosen.find(({ field }) => field === "citations");
  const changes = chosen.filter((change) => change !== cited);
  return (
    <>
      <Byline of={{ ...version, actor: version.decidedBy ?? version.actor }}>
        <span className="inline">
          {competes && <Badge tone="warn">Competing</Badge>}
          <Badge tone={how === "accepted" ? "good" : "neutral"}>
            {how === "imported" ? "Set directly" : labelOf(how)}
          </Badge>
        </span>
      </Byline>
      <Journal entries={version.journal} />
      {changes.length > 0 && (
        <div className="panel state-card">
          {changes.map((change) => (
            <FieldDiff key={change.field} change={change} />
          ))}
        </div>
      )}
      {cited && (
        <ChangedCitations
          before={(cited.before ?? []) as Citation[]}
          after={(cited.after ?? []) as Citation[]}
        />
      )}
      {evidence.length > 0 && (
        <details className="disclosure">
          <summary>Evidence ({evidence.length})</summary>
          <EvidenceList evidence={evidence.map((event) => ({ ref: event.id, event }))} />
        </details>
      )}
      <p className="meta">
        {how !== "removed" && (
          <Link className="state-ref" href={itemHref(subject, id)}>
            Open this version
          </Link>
        )}
        {proposalId && (
          <Link className="state-ref" href={`/proposals/${proposalId}`}>
            Open the proposal
          </Link>
        )}
      </p>
    </>
  );
}
