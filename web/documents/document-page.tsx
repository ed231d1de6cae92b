import "../review/review.css";
import "./documents.css";
import { useEffect, useEffectEvent, useState } from "react";
import { useRead } from "../api/queries.ts";
import { Button, Segmented } from "../ui/controls.tsx";
import { Loaded, Notice, Outcome } from "../ui/feedback.tsx";
import { useShortcuts } from "../ui/keys.ts";
import { Badge } from "../ui/labels.tsx";
import { ButtonLink, Link, usePathId } from "../ui/link.tsx";
import { useMinWidth } from "../ui/media.ts";
import { Page } from "../ui/page.tsx";
import { useTitle } from "../ui/title.ts";
import { Unavailable } from "../ui/unavailable.tsx";
import { Conflict } from "./conflict.tsx";
import { Details } from "./details.tsx";
import { type Drafting, useDraft } from "./draft.ts";
import { Editor } from "./editor.tsx";
import { FileNotice } from "./file-notice.tsx";
import { Collisions } from "./merging.tsx";
import { compareHref, type Document, versionName } from "./model.ts";
import { Prose } from "./prose.tsx";

export function DocumentPage() {
  const query = useRead("doc.show", { document: usePathId() });
  if (query.data) return <Workbench document={query.data} />;
  return (
    <Page title="Document">
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

const TABS: [string, string][] = [
  ["write", "Write"],
  ["preview", "Preview"],
];

function Workbench({ document }: { document: Document }) {
  const drafting = useDraft(document);
  const { text, isDirty, edit } = drafting;
  const sideBySide = useMinWidth(1000);
  const [chosen, setTab] = useState("write");
  const tab = sideBySide && chosen === "details" ? "write" : chosen;
  const mustChoose = document.competing.length > 0 && !isDirty;
  const isLost = !document.available && !mustChoose && !isDirty;

  useTitle(document.title);
  useSaveKey(drafting.save);
  useShortcuts("Document", [
    {
      keys: "p",
      label: "Preview, or write",
      run: () => setTab(tab === "write" ? "preview" : "write"),
    },
  ]);

  return (
    <>
      <header className="review-header document-header">
        <div className="grow">
          <h1 className="visually-hidden">{document.title}</h1>
          <input
            className="title-field"
            aria-label="Title"
            value={text.title}
            placeholder="Title"
            readOnly={mustChoose || isLost}
            onChange={({ target }) => edit({ title: target.value })}
          />
          <p className="meta">
            <Link href={compareHref(document.documentId, text.base)}>
              On {versionName(document, text.base)}
            </Link>
            {document.path && <span className="truncate">A working copy of {document.path}</span>}
            <span role="status">
              {isDirty ? <Badge tone="warn">Unsaved, kept in this browser</Badge> : "Saved"}
            </span>
          </p>
        </div>
        <div className="inline">
          <Segmented
            label="Part to show"
            value={tab}
            options={sideBySide ? TABS : [...TABS, ["details", "Details"]]}
            onChange={setTab}
          />
          {isDirty && <Discard drafting={drafting} />}
          <Button
            look="primary"
            title="Ctrl or ⌘ + S"
            disabled={!drafting.canSave}
            onClick={drafting.save}
          >
            Save
          </Button>
        </div>
      </header>
      <Notices document={document} drafting={drafting} />
      <div className="review-panes">
        <div className="review-body" hidden={tab === "details"}>
          {mustChoose && (
            <Conflict key={document.heads.join()} document={document} onMerge={edit} />
          )}
          {text.joins.length > 0 && <Collisions text={text} edit={edit} />}
          {isLost ? (
            <Lost document={document} onWrite={() => edit({ body: "" })} />
          ) : (
            <div className="editor-pane" hidden={mustChoose || tab !== "write"}>
              <Editor text={text.body} onChange={(body) => edit({ body })} />
            </div>
          )}
          {!mustChoose && !isLost && tab === "preview" && (
            <article className="reading" aria-label="Preview" tabIndex={0}>
              <Prose text={text.body} />
            </article>
          )}
        </div>
        {(sideBySide || tab === "details") && <Details document={document} isDirty={isDirty} />}
      </div>
    </>
  );
}

function Lost({ document, onWrite }: { document: Document; onWrite: () => void }) {
  const head = document.versions.filter(({ id }) => id === document.versionId);
  return (
    <div className="conflict stack">
      <Unavailable refs={head.map(({ bodyRef }) => bodyRef)} />
      <div>
        <Button onClick={onWrite}>Write a new text</Button>
      </div>
    </div>
  );
}

/** It asks twice, because the draft is the only copy. */
function Discard({ drafting }: { drafting: Drafting }) {
  const [asked, setAsked] = useState(false);
  return (
    <Button
      look={asked ? "plain" : "quiet"}
      disabled={drafting.action.busy}
      onBlur={() => setAsked(false)}
      onClick={asked ? drafting.discard : () => setAsked(true)}
    >
      {asked ? "Really discard" : "Discard"}
    </Button>
  );
}

function Notices({ document, drafting }: { document: Document; drafting: Drafting }) {
  const { text, isDirty, action } = drafting;
  const { documentId, versionId, heads } = document;
  // A late save is explained by the choice that follows it.
  const wasKept =
    action.progress.phase === "refused" && action.progress.refusal.code === "STALE_BASE";
  return (
    <>
      {!wasKept && <Outcome action={action} />}
      {document.path && heads.length === 1 && document.available && (
        <FileNotice documentId={documentId} />
      )}
      {isDirty && !action.busy && !heads.includes(text.base) && (
        <Notice
          tone="warn"
          action={
            <ButtonLink href={compareHref(documentId, versionId, text.base)}>
              See what changed
            </ButtonLink>
          }
        >
          The document has moved on to {versionName(document, versionId)}. Saving keeps both texts,
          and you then choose.
        </Notice>
      )}
      {text.joins.length > 0 && (
        <Notice tone="accent">
          Saving joins{" "}
          {[text.base, ...text.joins].map((id) => versionName(document, id)).join(" and ")}.
        </Notice>
      )}
    </>
  );
}

function useSaveKey(save: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== "s" || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    save();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
