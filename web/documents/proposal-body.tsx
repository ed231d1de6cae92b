import "./documents.css";
import { FileText, Pencil } from "lucide-react";
import { useState } from "react";
import type { DocumentChange } from "../../src/kinds/documents/schema.ts";
import { useRead } from "../api/queries.ts";
import { useAmendment } from "../review/amendment.ts";
import { useReview } from "../review/context.ts";
import { ChangeBar, ChangesSince } from "../review/round.tsx";
import { Button, Segmented } from "../ui/controls.tsx";
import { Loaded } from "../ui/feedback.tsx";
import { Link } from "../ui/link.tsx";
import { DIFF_VIEWS, Diff, useDiffView } from "./diff.tsx";
import { Editor } from "./editor.tsx";
import { LineageDrawing } from "./lineage.tsx";
import { type Comparison, type Lineage, useComparison } from "./model.ts";
import { useNotes } from "./notes.tsx";
import { RevisionStatus } from "./revision-status.tsx";
import { isAllNew, textWithout } from "./rows.ts";

export function ProposalBody() {
  const { revision } = useReview();
  const comparison = useComparison((revision.change as DocumentChange).base, revision.id);
  const lineage = useRead("doc.lineage", { revision: revision.id });
  return (
    <Loaded query={lineage}>
      {(traced) => (
        <Loaded query={comparison}>
          {(compared) => <Change comparison={compared} lineage={traced} />}
        </Loaded>
      )}
    </Loaded>
  );
}

function Change({ comparison, lineage }: { comparison: Comparison; lineage: Lineage }) {
  const { revision } = useReview();
  const { rows, titles, hunkCount } = comparison;
  const isNew = lineage.base.number === 1 && isAllNew(rows);
  const [view, setView] = useDiffView(isNew);
  const [aside, setAside] = useState<"lineage" | "edit">();
  const notes = useNotes(rows);
  const [amendment, amend] = useAmendment(revision.id);
  const { hunks, body, title = titles[1] } = amendment?.fields ?? {};
  const canAmend = revision.head && !lineage.base.stale;

  const all = Array.from({ length: hunkCount }, (_, index) => index + 1);
  const allBut = (numbers: number[]) => [...new Set(all).difference(new Set(numbers))];
  const skipped = hunks ? allBut(hunks) : [];
  function setSkipped(numbers: number[]) {
    const taken = allBut(numbers);
    const words = `with ${taken.length} of ${hunkCount} hunks`;
    amend(
      numbers.length > 0 ? { operation: "doc.accept", words, fields: { hunks: taken } } : undefined,
    );
  }
  const edited = { title, body: body ?? textWithout(rows, skipped) };
  function edit(changes: Partial<typeof edited>) {
    amend({ operation: "doc.accept", words: "with your edits", fields: { ...edited, ...changes } });
  }

  const shown = aside ?? view;
  const isEditable = canAmend || body !== undefined;
  return (
    <>
      <ChangeBar
        start={
          <Link className="inline document-link" href={`/documents/${lineage.documentId}`}>
            <FileText data-tone="accent" />
            <strong className="truncate">{titles[0]}</strong>
            <span className="muted">
              {isNew ? "new" : `against version ${lineage.base.number}`}
            </span>
          </Link>
        }
        end={
          <>
            {amendment && (
              <Button look="quiet" onClick={() => amend(undefined)}>
                {hunks ? "Take every hunk" : "Discard my edits"}
              </Button>
            )}
            {isEditable && (
              <Button
                icon={Pencil}
                aria-pressed={shown === "edit"}
                onClick={() => setAside(shown === "edit" ? undefined : "edit")}
              >
                {body === undefined ? "Edit" : "My edits"}
              </Button>
            )}
            <Segmented
              label="View"
              value={shown}
              options={[...DIFF_VIEWS, ["lineage", "Lineage"]]}
              onChange={(chosen) => {
                setAside(chosen === "lineage" ? chosen : undefined);
                if (chosen !== "lineage") setView(chosen);
              }}
            />
          </>
        }
      />
      <ChangesSince />
      <RevisionStatus lineage={lineage} />
      {shown === "lineage" && <LineageDrawing lineage={lineage} />}
      {shown === "edit" && (
        <div className="editor-pane">
          <input
            className="title-field"
            aria-label="Title"
            value={title}
            onChange={({ target }) => edit({ title: target.value })}
          />
          <Editor text={edited.body} onChange={(typed) => edit({ body: typed })} />
        </div>
      )}
      {!aside && (
        <Diff
          comparison={comparison}
          rendered={view === "rendered"}
          choice={
            canAmend && body === undefined && hunkCount > 1 ? { skipped, setSkipped } : undefined
          }
          notes={notes}
        />
      )}
    </>
  );
}
