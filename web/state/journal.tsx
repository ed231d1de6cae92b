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
      {uncertainty.map((warning, index) => (
        <p key={index} className="state-warning">
          <CircleHelp data-tone="warn" />
          <span className="visually-hidden">Uncertain:</span>
          {warning}
        </p>
      ))}
    </div>
  ));
}
