import { Diff, Pencil, Trash2 } from "lucide-react";
import { useAction } from "../api/action.ts";
import { Composer, discardDraft, useOptionalDraft } from "../ui/composer.tsx";
import { IconButton } from "../ui/controls.tsx";
import { Badge } from "../ui/labels.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { useStored } from "../ui/stored.ts";
import { useReview } from "./context.ts";
import { describeLines, type Place, placeKey } from "./model.ts";
import {
  asInput,
  discardForm,
  type Pending,
  setPending,
  trackKey,
  useSuggestion,
  written,
} from "./pending.ts";
import { SuggestedChange, SuggestionField } from "./suggestion.tsx";

/**
 * Starts a thread on a file or some lines, or shows the comment that is pending there. Show one for
 * each of the review's `forms`. Given the lines' text as `quote`, it offers to suggest a change.
 */
export function CommentForm({ place, quote }: { place: Place; quote?: string }) {
  const { proposal, pending, openForm } = useReview();
  const editor = useOptionalDraft(placeKey(place));
  const [suggestion, setSuggestion] = useSuggestion(place);
  const [track, trackField] = useTrack();
  const kept = pending.find((each) => placeKey(each.place) === editor.draft);

  function close() {
    editor.finish();
    discardForm(proposal.id, place);
  }
  function finish(comment?: Pending) {
    setPending(proposal.id, place, comment);
    close();
  }
  const action = useAction("comment", editor.draft, () => finish());

  if (kept && !editor.isOpen) {
    return <PendingCard comment={kept} onEdit={() => openForm(place)} onDelete={() => finish()} />;
  }

  function toggleSuggestion() {
    if (!suggestion) setSuggestion(quote === undefined ? undefined : { quote, text: quote });
    else if (suggestion.text === suggestion.quote) setSuggestion(undefined);
    else setSuggestion({ ...suggestion, isOff: !suggestion.isOff });
  }
  function send(text: string) {
    const comment = written(place, text, track);
    if (!comment) return;
    const { revision, ...input } = asInput(comment);
    action.run({ proposal: revision, ...input });
  }
  const now = { submitLabel: pending.length > 0 ? "Send now" : "Comment", onSubmit: send };
  const later = {
    submitLabel: kept ? "Save" : "Add to review",
    onSubmit: (text: string) => finish(written(place, text, track)),
  };
  const [usual, other] = pending.length > 0 ? [later, now] : [now, later];

  return (
    <Composer
      {...usual}
      other={other}
      draft={editor.draft}
      label={`Comment on ${describeLines(place) || place.path}`}
      optional={written(place, "") !== undefined}
      action={action}
      attachment={suggestion && <SuggestionField value={suggestion} onChange={setSuggestion} />}
      onClose={(discarded) => discarded && close()}
    >
      {(suggestion || (quote !== undefined && place.side === "after")) && (
        <IconButton
          icon={Diff}
          label="Suggest a change"
          aria-pressed={suggestion !== undefined && !suggestion.isOff}
          onClick={toggleSuggestion}
        />
      )}
      {trackField}
    </Composer>
  );
}

function PendingCard(props: { comment: Pending; onEdit: () => void; onDelete: () => void }) {
  const { place, message, suggestion } = props.comment;
  return (
    <article className="thread pending">
      <div className="remark">
        <div className="byline">
          <Badge tone="warn" title="Only you see it, until you send the review">
            Pending
          </Badge>
          <span className="muted">{describeLines(place)}</span>
          <span className="byline-end">
            <IconButton icon={Pencil} label="Edit" onClick={props.onEdit} />
            <IconButton icon={Trash2} label="Delete" onClick={props.onDelete} />
          </span>
        </div>
        <Markdown text={message} />
        {suggestion && <SuggestedChange {...suggestion} />}
      </div>
    </article>
  );
}

export function RevisionCommentForm() {
  const { proposal, revision } = useReview();
  const draft = `comment:${proposal.id}`;
  const [track, trackField] = useTrack();
  const action = useAction("comment", draft, () => discardDraft(draft));
  return (
    <Composer
      draft={draft}
      label="Comment on this revision"
      submitLabel="Comment"
      action={action}
      onSubmit={(message) => action.run({ proposal: revision.id, message, track })}
    >
      {trackField}
    </Composer>
  );
}

/** The lane that the reader is reviewing this proposal in, and a field to change it. */
export function useTrack() {
  const [track, setTrack] = useStored(trackKey(useReview().proposal.id), "");
  const field = (
    <input
      className="track-field"
      aria-label="Track"
      placeholder="Track"
      title="A named lane of review, such as security"
      value={track}
      onChange={(event) => setTrack(event.target.value || undefined)}
    />
  );
  return [track.trim() || undefined, field] as const;
}
