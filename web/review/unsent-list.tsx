import { Trash2 } from "lucide-react";
import { IconButton } from "../ui/controls.tsx";
import { Notice } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";
import { discardUnsent, type Unsent } from "./unsent.ts";

/** What a decision on one proposal sends along, and what it does not. */
export function UnsentList(props: {
  proposalId: string;
  /** Names the proposal where several are decided. */
  title?: string;
  unsent: Unsent[];
  leftBehind: string[];
  /** Names the revision of a comment that is not on the one being decided. */
  noteOf: (revisionId: string) => string | false;
}) {
  const { proposalId, title, unsent, leftBehind, noteOf } = props;
  const on = title ? ` on ${title}` : "";
  return (
    <>
      {unsent.length > 0 && (
        <div className="unsent">
          <p className="meta">
            Goes with {count(unsent.length, "pending comment")}
            {on}
          </p>
          <ul aria-label={`Pending comments${on}`}>
            {unsent.map((each) => {
              const { message, suggestion, revision } = each.input;
              const note = revision && noteOf(revision);
              return (
                <li key={each.draft} className="inline">
                  <span className="mono muted truncate" title={each.where}>
                    {each.where}
                  </span>
                  <span className="clamp grow" title={message}>
                    {message}
                  </span>
                  {note && <Badge>{note}</Badge>}
                  {suggestion !== undefined && <Badge title={suggestion}>Suggestion</Badge>}
                  <IconButton
                    icon={Trash2}
                    label="Delete this comment"
                    onClick={() => discardUnsent(proposalId, each)}
                  />
                </li>
              );
            })}
          </ul>
        </div>
      )}
      {leftBehind.length > 0 && (
        <Notice tone="warn">
          This does not send what you typed{on}: {leftBehind.join(", ")}.
        </Notice>
      )}
    </>
  );
}
