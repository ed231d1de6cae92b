import type { ReactNode } from "react";
import { Capped } from "../ui/capped.tsx";
import { Gradual } from "../ui/gradual.tsx";
import { useUrlQuery } from "../ui/link.tsx";
import { CommentForm } from "./comment-form.tsx";
import { useReview } from "./context.ts";
import { describeLines, type Place, placeKey, type Thread } from "./model.ts";
import { ThreadCard } from "./thread.tsx";

const THREADS_IN_A_PLACE = 10;
/** In a review with more, a thread is drawn only once it comes near the screen. */
const DRAWN_AT_ONCE = 50;
const LINES_OF_A_THREAD = 4;

/** The threads and open forms of the revision in view that `belongs` picks out. */
export function Notes(props: {
  belongs: (place: Place) => boolean;
  /** What stands above a thread that is not beside its lines. */
  contextOf?: (thread: Thread) => ReactNode;
  /** The text of a form's lines, if a change to them can be suggested. */
  quoteOf?: (place: Place) => string | undefined;
}) {
  const { revision, threads, forms } = useReview();
  const linked = useUrlQuery().comment;
  const isHere = (place: Place) => place.revisionId === revision.id && props.belongs(place);
  return (
    <div className="notes stack">
      <Capped
        latest
        items={threads.filter(isHere)}
        most={THREADS_IN_A_PLACE}
        keeps={({ id }) => id === linked}
      >
        {(shown) =>
          shown.map((thread) => (
            <Gradual
              key={thread.id}
              lines={LINES_OF_A_THREAD}
              now={threads.length <= DRAWN_AT_ONCE || thread.id === linked}
            >
              {() => <ThreadCard thread={thread} context={props.contextOf?.(thread)} />}
            </Gradual>
          ))
        }
      </Capped>
      {forms.filter(isHere).map((place) => (
        <CommentForm key={placeKey(place)} place={place} quote={props.quoteOf?.(place)} />
      ))}
    </div>
  );
}

export function quotedLines(thread: Thread): ReactNode {
  if (!thread.lines) return null;
  return (
    <div className="thread-context">
      {describeLines(thread)}
      {thread.quote && <pre>{thread.quote}</pre>}
    </div>
  );
}
