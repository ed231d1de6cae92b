import { MessageSquarePlus } from "lucide-react";
import type { ReactNode } from "react";
import type { Output } from "../api/client.ts";
import { useReview } from "../review/context.ts";
import type { Place } from "../review/model.ts";
import { Notes, quotedLines } from "../review/notes.tsx";
import { IconButton } from "../ui/controls.tsx";
import { labelOf } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import { itemHref, subjectOf } from "./addresses.ts";
import { FieldDiff, isMinor, Journal } from "./diff.tsx";
import { nouns } from "./words.ts";

export type Edit = Output<"state.changes">["edits"][number];
type Change = Edit["changes"][number];

/** One thing that a proposal changes. With `children`, they stand for it and its fields are folded. */
export function EditCard(props: { edit: Edit; applied: boolean; children?: ReactNode }) {
  const { edit, applied, children } = props;
  const { id, collection, isNew } = edit;
  const { shown = [], folded = [] } = Object.groupBy(edit.changes, (change) =>
    children || isMinor(change) ? "folded" : "shown",
  );
  const isOn = (change: Change) => (place: Place) => place.path === id && isWithin(place, change);

  return (
    <section className="panel state-card" aria-label={id}>
      <header>
        <Badge tone={isNew ? "good" : "neutral"}>
          {labelOf(`${isNew ? "new " : ""}${nouns[collection]}`)}
        </Badge>
        <h2 className="mono grow">
          {isNew && !applied ? id : <Link href={itemHref(subjectOf(edit))}>{id}</Link>}
        </h2>
        <CommentButton on={id} path={id} side={null} lines={null} />
      </header>
      {collection === "action" && (
        <p className="state-journal muted">
          Accepting records your approval. Countersign never carries an action out.
        </p>
      )}
      {edit.unavailable && (
        <p className="state-journal muted">What it proposed is erased or lost.</p>
      )}
      <Journal entries={edit.journal} />
      {children}
      {shown.map((change) => {
        const side = change.lines.after ? "after" : "before";
        const place = { path: id, side, lines: change.lines[side] ?? null } as const;
        const tools = <CommentButton on={change.field} {...place} />;
        return (
          <FieldDiff key={change.field} change={change} tools={tools}>
            <Notes belongs={isOn(change)} contextOf={() => null} />
          </FieldDiff>
        );
      })}
      {folded.length > 0 && (
        <details className="disclosure">
          <summary>
            {children ? "Every field" : "Bookkeeping"} ({folded.length})
          </summary>
          {folded.map((change) => (
            <FieldDiff key={change.field} change={change} />
          ))}
        </details>
      )}
      <Notes
        contextOf={quotedLines}
        belongs={(place) => place.path === id && !shown.some((change) => isWithin(place, change))}
      />
    </section>
  );
}

function isWithin({ side, lines }: Place, change: Change): boolean {
  const field = change.lines[side ?? "after"];
  return Boolean(field && lines && field.start <= lines.start && lines.start <= field.end);
}

function CommentButton({ on, ...place }: { on: string } & Omit<Place, "revisionId">) {
  const { revision, openForm } = useReview();
  return (
    <IconButton
      data-stop
      icon={MessageSquarePlus}
      label={`Comment on ${on}`}
      onClick={() => openForm({ revisionId: revision.id, ...place })}
    />
  );
}
