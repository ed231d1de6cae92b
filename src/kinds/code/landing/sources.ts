import { ifThere } from "../../../review/texts.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import type { Entry } from "../raw-diff.ts";
import type { FileVersion } from "../schema.ts";
import { acceptedFinder } from "./accepted.ts";
import type { History } from "./history.ts";

/** A file as a commit holds it, as a revision does, or as carrying one onto the other left it. */
export type Version = Entry & Partial<Pick<FileVersion, "content">> & { bytes?: Buffer };

export type ReadVersion = (version: Version) => Promise<Buffer | undefined>;

/** Commits, accepted revisions, and the files of both. */
export type Sources = ReturnType<typeof sourcesOf>;

export function sourcesOf(workspace: Workspace, history: History) {
  const read: ReadVersion = async ({ bytes, content, ...entry }) =>
    content === null
      ? undefined
      : (bytes ?? (content ? ifThere(workspace.ledger.bytes(content)) : history.bytes(entry)));
  return { history, read, find: acceptedFinder(workspace) };
}
