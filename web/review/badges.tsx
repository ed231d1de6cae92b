import type { Status } from "../../src/review/schema.ts";
import { count, formatNumber } from "../ui/format.ts";
import { Badge, type Tone } from "../ui/labels.tsx";

export const statuses: Record<Status, [label: string, tone: Tone]> = {
  open: ["Open", "accent"],
  ambiguous: ["Ambiguous", "warn"],
  withdrawn: ["Withdrawn", "neutral"],
  accepted: ["Accepted", "good"],
  accepted_with_follow_up: ["Accepted with follow-up", "good"],
  needs_changes: ["Needs changes", "warn"],
  needs_clarification: ["Needs clarification", "warn"],
  rejected: ["Rejected", "bad"],
};

export function StatusBadge({ status }: { status: Status }) {
  const [label, tone] = statuses[status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function ChangeSize(size: { files?: number; additions: number; deletions: number }) {
  return (
    <span className="change-size">
      {size.files !== undefined && <span>{count(size.files, "file")}</span>}
      {size.additions > 0 && <span data-tone="good">+{formatNumber(size.additions)}</span>}
      {size.deletions > 0 && <span data-tone="bad">−{formatNumber(size.deletions)}</span>}
    </span>
  );
}
