import "./documents.css";
import { useState } from "react";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { Loaded } from "../ui/feedback.tsx";
import { count, formatDuration, formatTime, labelOf, shortId } from "../ui/format.ts";
import { Actor, Badge } from "../ui/labels.tsx";
import { ButtonLink, Link, usePathId, withQuery } from "../ui/link.tsx";
import { Page, Section } from "../ui/page.tsx";
import { LineageDrawing } from "./lineage.tsx";
import type { Run } from "./model.ts";
import { RunCard, runnerLabel, useRunStatus } from "./runs.tsx";

type Part = NonNullable<Output<"run.show">["snapshot"]>["parts"][number];

const SHORT_CHARACTERS = 600;

export function RunPage() {
  const query = useRunStatus(usePathId());
  const run = query.data;
  const documentId = run?.task === "document.edit" && run.about;
  const tools = documentId && (
    <ButtonLink href={`/documents/${documentId}`}>Open the document</ButtonLink>
  );
  return (
    <Page title={run ? `Run ${shortId(run.runId)}` : "Run"} tools={tools}>
      <Loaded query={query}>
        {(loaded) => (
          <>
            <RunCard run={loaded} />
            <Facts run={loaded} />
            <Snapshot runId={loaded.runId} />
            {documentId && loaded.made.revisionId && <Lineage revision={loaded.made.revisionId} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Facts({ run }: { run: Run }) {
  const { runner, actor, startedAt, endedAt, usage, snapshotId } = run;
  return (
    <dl className="facts section">
      <dt>Runner</dt>
      <dd>
        {runnerLabel(runner)}, revision{" "}
        <Link className="mono" href={withQuery("/stream", { subject: runner.revision })}>
          {shortId(runner.revision)}
        </Link>{" "}
        {runner.remote && <Badge tone="warn">Left this machine</Badge>}
      </dd>
      <dt>Started by</dt>
      <dd>
        <Actor actor={actor} />
      </dd>
      <dt>Started</dt>
      <dd>
        {formatTime(startedAt)}
        {endedAt && `, and took ${formatDuration(Date.parse(endedAt) - Date.parse(startedAt))}`}
      </dd>
      {usage && (
        <>
          <dt>Tokens</dt>
          <dd>{`${usage.inputTokens ?? "?"} in, ${usage.outputTokens ?? "?"} out`}</dd>
        </>
      )}
      <dt>Snapshot</dt>
      <dd className="mono">
        <Link href={`/events/${snapshotId}`}>{shortId(snapshotId)}</Link>
      </dd>
    </dl>
  );
}

function Snapshot({ runId }: { runId: string }) {
  const query = useRead("run.show", { run: runId });
  const { snapshot, output } = query.data ?? {};
  if (!snapshot) return <Loaded query={query}>{() => null}</Loaded>;
  const partsBy = (who: Part["addedBy"]) =>
    snapshot.parts.map(
      (part, index) => part.addedBy === who && <Given key={index} label={part.role} {...part} />,
    );
  return (
    <>
      <div className="snapshot">
        {partsBy("person").some(Boolean) && (
          <Section title="Selected by the person">{partsBy("person")}</Section>
        )}
        <Section title="Added by Countersign">
          <Given label="instructions" text={snapshot.instructions} />
          {partsBy("system")}
          <Given label="schema" text={JSON.stringify(snapshot.outputSchema, null, 2)} folded />
        </Section>
      </div>
      {output && (
        <Section title="Answer">
          <Given label="output" title="Exactly as it came" text={output} />
        </Section>
      )}
    </>
  );
}

function Given(part: Partial<Part> & { label: string; text: string; folded?: boolean }) {
  const [open, setOpen] = useState(!part.folded && part.text.length <= SHORT_CHARACTERS);
  return (
    <details
      className="card given"
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <Badge>{labelOf(part.label)}</Badge> {part.title}{" "}
        <span className="muted">{count(part.text.length, "character")}</span>
      </summary>
      {open && <pre>{part.text}</pre>}
      {part.source && (
        <Link className="meta" href={`/events/${part.source}`}>
          From event {shortId(part.source)}
        </Link>
      )}
    </details>
  );
}

function Lineage({ revision }: { revision: string }) {
  const query = useRead("doc.lineage", { revision });
  return (
    <Section title="Lineage">
      <Loaded query={query}>{(lineage) => <LineageDrawing lineage={lineage} />}</Loaded>
    </Section>
  );
}
