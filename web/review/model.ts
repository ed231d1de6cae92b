import type { Output } from "../api/client.ts";
import { withQuery } from "../ui/link.tsx";

export type Proposal = Output<"proposal">;
export type Revision = Proposal["revisions"][number];
export type Comment = Proposal["comments"][number];
export type Question = Proposal["questions"][number];
export type Check = Proposal["checks"][number];
export type Decision = Proposal["decisions"][number];
export type Side = NonNullable<Comment["side"]>;

/** What a comment is about: a revision, a file in it, or some lines. */
export type Place = Pick<Comment, "revisionId" | "path" | "side" | "lines">;

/** Its place is where it stands now. One that is outdated stays where it was written. */
export interface Thread extends Comment {
  writtenOn: string;
  replies: Comment[];
}

export interface Round {
  /** What the revision can be compared with: the last that the reader reviewed, or the one before. */
  earlier: Revision | undefined;
  wasReviewed: boolean;
  /** `earlier`, while only the changes since then are shown. */
  since: Revision | undefined;
  setWhole: (whole: boolean) => void;
}

export function threadsOf({ comments, placedIn }: Proposal): Thread[] {
  const byStart = Map.groupBy(comments, (comment) => comment.replyTo);
  return (byStart.get(null) ?? []).map((start) => ({
    ...start,
    ...(start.current && { ...start.current, revisionId: placedIn }),
    writtenOn: start.revisionId,
    replies: byStart.get(start.id) ?? [],
  }));
}

export function isAnchored({ path, lines }: Place): boolean {
  return path !== null || lines !== null;
}

/** Equal for equal places. It also names the draft of a comment there. */
export function placeKey({ revisionId, path, side, lines }: Place): string {
  return ["comment", revisionId, side, lines?.start, lines?.end, path].join(":");
}

export function describeLines({ side, lines }: Place): string {
  if (!lines) return "";
  const range =
    lines.start === lines.end ? `line ${lines.end}` : `lines ${lines.start}–${lines.end}`;
  return side === "before" ? `old ${range}` : range;
}

export function revisionHref(proposalId: string, revision: string, comment?: string): string {
  return withQuery(`/proposals/${proposalId}`, { revision, comment });
}

export function revisionName({ revisions }: Proposal, id: string): string {
  return `revision ${revisions.find((revision) => revision.id === id)?.number}`;
}

export function placeIn(path: string, lines?: Place["lines"]): string {
  return lines ? `${path}:${[...new Set([lines.start, lines.end])].join("–")}` : path;
}
