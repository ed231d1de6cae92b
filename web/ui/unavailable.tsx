import { Eraser } from "lucide-react";
import type { ReactNode } from "react";
import type { ContentRef } from "../../src/store/ledger/content.ts";
import { useRead } from "../api/queries.ts";
import { labelOf } from "./format.ts";
import { Badge } from "./labels.tsx";

/** Erased content gets a neutral badge, and damaged content a red one. */
export function ContentState({ state, onDisk }: { state: string; onDisk: boolean }) {
  if (state !== "removed") return <Badge tone="bad">{labelOf(state)}</Badge>;
  return (
    <Badge>
      <Eraser /> {onDisk ? "Removed, still on disk" : "Removed, and gone"}
    </Badge>
  );
}

/** Says what became of content that is not there. While it all is, it shows `children`. */
export function Unavailable({ refs, children }: { refs: ContentRef[]; children?: ReactNode }) {
  const query = useRead("content.state", { refs });
  if (query.isPending) return null;
  const absent = query.data?.content.filter(({ state }) => state !== "present") ?? [];
  const worst =
    absent.find(({ state }) => state !== "removed") ??
    absent.find(({ onDisk }) => onDisk) ??
    absent[0];
  if (!worst) return children;
  return (
    <p className="meta">
      <ContentState {...worst} />
      {worst.state !== "removed" ? (
        <span>
          The store is damaged. <code>countersign verify</code> says how far.
        </span>
      ) : (
        <span>
          A person erased this content.{" "}
          {worst.onDisk && (
            <>
              <code>countersign compact</code> takes it off the disk.
            </>
          )}
        </span>
      )}
    </p>
  );
}
