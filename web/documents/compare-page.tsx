import "./documents.css";
import { ArrowRight, History } from "lucide-react";
import { useAction } from "../api/action.ts";
import { useRead, useText } from "../api/queries.ts";
import { revisionHref } from "../review/model.ts";
import { Button, Segmented } from "../ui/controls.tsx";
import { Loaded, Outcome } from "../ui/feedback.tsx";
import { Actor, Time } from "../ui/labels.tsx";
import { ButtonLink, Link, useGo, usePathId, useUrlQuery } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { DIFF_VIEWS, Diff, useDiffView } from "./diff.tsx";
import { compareHref, type Document, useComparison, type Version } from "./model.ts";
import { Prose } from "./prose.tsx";

const NOTHING = "none";

export function ComparePage() {
  const id = usePathId();
  const query = useRead("doc.show", { document: id });
  const tools = <ButtonLink href={`/documents/${id}`}>Open the document</ButtonLink>;
  return (
    <Page title={query.data ? `History of ${query.data.title}` : "History"} tools={tools}>
      <Loaded query={query}>{(document) => <Versions document={document} />}</Loaded>
    </Page>
  );
}

function Versions({ document }: { document: Document }) {
  const { documentId, versions, heads } = document;
  const go = useGo();
  const asked = useUrlQuery();
  const after = asked.after ?? document.versionId;
  const shown = versions.find(({ id }) => id.startsWith(after));
  const before = asked.before ?? shown?.parents[0] ?? NOTHING;
  const [view, setView] = useDiffView();
  const restore = useAction("doc.restore", documentId, () => go(`/documents/${documentId}`));

  const choice = (label: string, value: string, href: (id: string) => string, extra?: string) => (
    <select aria-label={label} value={value} onChange={({ target }) => go(href(target.value))}>
      {versions.toReversed().map(({ id, number, origin }) => (
        <option key={id} value={id}>{`Version ${number}, ${origin}`}</option>
      ))}
      {value !== NOTHING && !versions.some(({ id }) => id === value) && (
        <option value={value}>The proposed text</option>
      )}
      {extra && <option value={NOTHING}>{extra}</option>}
    </select>
  );

  return (
    <div className="stack">
      <div className="compare-tools">
        <div className="inline grow">
          {choice("Compare", before, (id) => compareHref(documentId, after, id), "Nothing")}
          <ArrowRight />
          {choice("With", shown?.id ?? after, (id) => compareHref(documentId, id, before))}
        </div>
        <Segmented label="View" value={view} options={DIFF_VIEWS} onChange={setView} />
        {shown && !shown.head && (
          <Button
            icon={History}
            disabled={restore.disabled}
            onClick={() => restore.run({ version: shown.id, heads })}
          >
            Restore version {shown.number}
          </Button>
        )}
      </div>
      <Outcome action={restore} />
      {shown && <Provenance version={shown} />}
      {before === NOTHING && shown ? (
        <Whole version={shown} rendered={view === "rendered"} />
      ) : (
        <Changes
          key={before + after}
          before={before}
          after={after}
          rendered={view === "rendered"}
        />
      )}
    </div>
  );
}

function Provenance({ version }: { version: Version }) {
  const { id, number, origin, actor, occurredAt, proposalId, revisionId } = version;
  return (
    <p className="meta">
      Version {number}, {origin} by <Actor actor={actor} />
      <Link href={`/events/${id}`}>
        <Time at={occurredAt} />
      </Link>
      {proposalId && revisionId && (
        <Link href={revisionHref(proposalId, revisionId)}>Open the proposal</Link>
      )}
    </p>
  );
}

function Whole({ version, rendered }: { version: Version; rendered: boolean }) {
  return (
    <Loaded query={useText(version.bodyRef)}>
      {(text) => (
        <article className="card reading">
          {text === "" && <p className="muted">This version is empty.</p>}
          {text && (rendered ? <Prose text={text} /> : <pre>{text}</pre>)}
        </article>
      )}
    </Loaded>
  );
}

function Changes(props: { before: string; after: string; rendered: boolean }) {
  const { before, after, rendered } = props;
  return (
    <Loaded query={useComparison(before, after)}>
      {(comparison) => <Diff comparison={comparison} rendered={rendered} />}
    </Loaded>
  );
}
