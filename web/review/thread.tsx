import "./thread.css";
import { Check, Pencil, Reply, Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useAction } from "../api/action.ts";
import { session } from "../api/session.ts";
import { Composer, useOptionalDraft } from "../ui/composer.tsx";
import { Button, IconButton } from "../ui/controls.tsx";
import { Outcome } from "../ui/feedback.tsx";
import { Actor, Badge } from "../ui/labels.tsx";
import { useUrlQuery } from "../ui/link.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Byline } from "./byline.tsx";
import { useReview } from "./context.ts";
import { type Comment, describeLines, revisionName, type Thread } from "./model.ts";
import { useStandingRule } from "./standing-rule.tsx";
import { SuggestedChange } from "./suggestion.tsx";

/** A comment with its replies. `context` stands above it when it is shown away from its lines. */
export function ThreadCard({ thread, context }: { thread: Thread; context?: ReactNode }) {
  const { proposal, revision } = useReview();
  const linked = useUrlQuery().comment === thread.id;
  const [unfolded, setUnfolded] = useState(false);
  const reply = useOptionalDraft(`reply:${proposal.id}:${thread.id}`);
  const send = useAction("comment", reply.draft, reply.finish);
  const resolve = useAction("comment.resolve", thread.id, () => setUnfolded(false));

  const card = useRef<HTMLElement>(null);
  const standsAlone = context !== undefined;
  useEffect(() => {
    if (linked && standsAlone) card.current?.scrollIntoView({ block: "nearest" });
  }, [linked, standsAlone]);

  if (thread.resolved && !unfolded && !linked && !reply.isOpen) {
    return (
      <button type="button" className="thread folded" onClick={() => setUnfolded(true)}>
        <Badge tone="good">Resolved</Badge>
        <Actor actor={thread.actor} />
        <span className="truncate grow">{thread.body}</span>
      </button>
    );
  }

  const whereabouts = [
    describeLines(thread),
    thread.writtenOn !== revision.id && `from ${revisionName(proposal, thread.writtenOn)}`,
  ]
    .filter(Boolean)
    .join(", ");

  return (
    <article className="thread" data-linked={linked} ref={card}>
      {context}
      {[thread, ...thread.replies].map((comment) => (
        <Remark key={comment.id} comment={comment} path={thread.path} />
      ))}
      <div className="thread-foot stack">
        {reply.isOpen ? (
          <Composer
            draft={reply.draft}
            label="Reply"
            submitLabel="Reply"
            action={send}
            onSubmit={(message) => send.run({ proposal: revision.id, replyTo: thread.id, message })}
            onClose={reply.close}
          />
        ) : (
          <div className="inline">
            <Button look="quiet" icon={Reply} disabled={send.disabled} onClick={reply.open}>
              Reply
            </Button>
            <Button
              look="quiet"
              icon={thread.resolved ? Undo2 : Check}
              disabled={resolve.disabled}
              onClick={() => resolve.run({ comment: thread.id, resolved: !thread.resolved })}
            >
              {thread.resolved ? "Reopen" : "Resolve"}
            </Button>
            {!standsAlone && <span className="thread-lines">{whereabouts}</span>}
          </div>
        )}
        <Outcome action={resolve} />
      </div>
    </article>
  );
}

function Remark({ comment, path }: { comment: Comment; path: string | null }) {
  const rule = useStandingRule(comment, path);
  const correction = useOptionalDraft(`correction:${useReview().proposal.id}:${comment.id}`);
  const correct = useAction("comment.correct", comment.id, correction.finish);
  const competing = comment.wordings.filter(({ current }) => current).length > 1;

  return (
    <div className="remark">
      <Byline of={comment}>
        {rule.button}
        {comment.actor === session.actor && (
          <IconButton icon={Pencil} label="Correct" onClick={correction.open} />
        )}
      </Byline>
      {correction.isOpen ? (
        <Composer
          draft={correction.draft}
          label="Correction"
          submitLabel="Save correction"
          initialText={comment.body}
          action={correct}
          onSubmit={(message) => correct.run({ comment: comment.id, message })}
          onClose={correction.close}
        />
      ) : (
        <Markdown text={comment.body} />
      )}
      {comment.suggestion !== null && (
        <SuggestedChange quote={comment.quote ?? ""} text={comment.suggestion} />
      )}
      {rule.outcome}
      {comment.wordings.length > 0 && (
        <details className="disclosure wordings" open={competing}>
          <summary>{competing ? "Corrections compete" : "Corrected"}</summary>
          {comment.wordings.map((wording) => (
            <div key={wording.id}>
              <Byline of={wording}>{wording.current && <Badge>Current</Badge>}</Byline>
              <Markdown text={wording.body} />
            </div>
          ))}
        </details>
      )}
    </div>
  );
}
