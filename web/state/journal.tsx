import { CircleHelp } from "lucide-react";
import type { JournalEntry } from "../../src/kinds/records/schema/record.ts";
import { InlineCode } from "../ui/labels.tsx";

/** Why a record was changed, and what its proposer was unsure of. */
export function Journal({ entries }: { entries: JournalEntry[] }) {
  return entries.map(({ id, interpretation, uncertainty }) => (
    <div key={id} className="state-journal">
      <p>
        <InlineCode text={interpretation} />
      </p>
      {uncertainty.map((doubt, index) => (
        <p key={index} className="state-doubt">
          <CircleHelp data-tone="warn" />
          <span className="visually-hidden">Uncertain:</span>
          {doubt}
        </p>
      ))}
    </div>
  ));
}
