import "./discussion.css";
import { Check } from "lucide-react";
import { Capped } from "../ui/capped.tsx";
import { Deferred } from "../ui/deferred.tsx";
import { count, formatNumber } from "../ui/format.ts";
import { Badge, InlineCode } from "../ui/labels.tsx";
import { Link, useUrlQuery } from "../ui/link.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";
import { Checks } from "./checks.tsx";
import { CommentForm, RevisionCommentForm } from "./comment-form.tsx";
import { useReview } from "./context.ts";
import { Decisions } from "./decisions.tsx";
import { EvidenceList } from "./evidence.tsx";
import {
  describeLines,
  isAnchored,
  type Place,
  placeIn,
  placeKey,
  revisionHref,
  revisionName,
  type Thread,
} from "./model.ts";
import { Questions } from "./questions.tsx";
import { Related } from "./rejections.tsx";
import { RevisionGraph } from "./revision-graph.tsx";
import { ThreadCard } from "./thread.tsx";

const LISTED_THREADS = 30;

/** Everything said about a proposal. `onJump` is called on the way to a thread in the change. */
export function Discussion({ onJump }: { onJump: () => void }) {
  return (
    <aside className="discussion" aria-label="Discussion">
      <Deferred>
        <Sections onJump={onJump} />
      </Deferred>
    </aside>
  );
}

function Sections({ onJump }: { onJump: () => void }) {
  const { proposal, revision, threads, forms } = useReview();
  const linked = useUrlQuery().comment;
  const isInBody = (place: Place) => isAnchored(place) && place.revisionId === revision.id;
  const unresolved = threads.filter((thread) => !thread.resolved).length;

  return (
    <>
      {" "}
      {revision.description && (
        <Section title="Description">
          <Markdown text={revision.description} />
        </Section>
      )}
      {revision.conversation?.prompt && (
        <Section title="Prompt">
          <Markdown text={revision.conversation.prompt} />
        </Section>
      )}
      {revision.evidence.length > 0 && (
        <Section title="Evidence">
          <EvidenceList evidence={revision.evidence} />
        </Section>
      )}
      <Questions />
      <Related />
      <Checks />
      <RevisionGraph />
      <Decisions />
      <Section title="Comments" aside={unresolved > 0 && `${formatNumber(unresolved)} unresolved`}>
        <Capped latest items={threads} most={LISTED_THREADS} keeps={({ id }) => id === linked}>
          {(shown) =>
            shown.map((thread) =>
              isInBody(thread) ? (
                <ThreadLink key={thread.id} thread={thread} onJump={onJump} />
              ) : (
                <ThreadCard
                  key={thread.id}
                  thread={thread}
                  context={<Elsewhere thread={thread} />}
                />
              ),
            )
          }
        </Capped>
        {forms.map((place) =>
          isInBody(place) ? (
            <FormLink key={placeKey(place)} place={place} onJump={onJump} />
          ) : (
            <div key={placeKey(place)} className="stack">
              <p className="meta">
                Unsent, on {nameOf(place)} in {revisionName(proposal, place.revisionId)}
              </p>
              <CommentForm place={place} />
            </div>
          ),
        )}
        <RevisionCommentForm />
      </Section>{" "}
    </>
  );
}

function ThreadLink({ thread, onJump }: { thread: Thread; onJump: () => void }) {
  const href = revisionHref(useReview().proposal.id, thread.revisionId, thread.id);
  const { length } = thread.replies;
  return (
    <Link className="card" href={href} onClick={onJump}>
      <span className="meta">
        <span className="mono truncate grow" title={thread.path ?? undefined}>
          {nameOf(thread)}
        </span>
        {length > 0 && count(length + 1, "comment")}
        {thread.resolved && (
          <Check role="img" aria-hidden={false} aria-label="Resolved" data-tone="good" />
        )}
      </span>
      <span className="clamp">
        <InlineCode text={thread.body} />
      </span>
    </Link>
  );
}

function FormLink({ place, onJump }: { place: Place; onJump: () => void }) {
  const { proposal, pending } = useReview();
  const key = placeKey(place);
  const kept = pending.find((each) => placeKey(each.place) === key);
  return (
    <Link className="card" href={revisionHref(proposal.id, place.revisionId, key)} onClick={onJump}>
      <span className="meta">
        <span className="mono truncate grow">{nameOf(place)}</span>
        <Badge tone={kept ? "warn" : "neutral"}>{kept ? "Pending" : "Unsent"}</Badge>
      </span>
      <span className="clamp">{kept?.message}</span>
    </Link>
  );
}

/** Where a thread of another revision was made, with the lines as they were then. */
function Elsewhere({ thread }: { thread: Thread }) {
  const { proposal, revision } = useReview();
  const { id, revisionId, quote, outdated, suggestion } = thread;
  if (revisionId === revision.id) return null;
  const writtenOn = proposal.revisions.find((each) => each.id === revisionId);
  return (
    <div className="thread-context">
      <Link className="inline" href={revisionHref(proposal.id, revisionId, id)}>
        {outdated && writtenOn && writtenOn.number < revision.number && (
          <Badge tone="warn">Outdated</Badge>
        )}
        <span className="mono truncate grow" title={thread.path ?? undefined}>
          {nameOf(thread)}
        </span>
        on {revisionName(proposal, revisionId)}
      </Link>
      {quote && suggestion === null && <pre>{quote}</pre>}
    </div>
  );
}

function nameOf(place: Place): string {
  const name = place.path?.split("/").at(-1);
  return name ? placeIn(name, place.lines) : describeLines(place);
}
