import { ifThere } from "../../../review/texts.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import type { Entry } from "../raw-diff.ts";
import type { FileVersion } from "../schema.ts";
import type { History } from "./history.ts";

/** A file as a commit holds it, as a revision does, or as carrying one onto the other left it. */
export type Version = Entry & Partial<Pick<FileVersion, "content">> & { bytes?: Buffer };

export type ReadVersion = (version: Version) => Promise<Buffer | undefined>;

export function versionReader(ledger: Ledger, history: History): ReadVersion {
  return async ({ bytes, content, ...entry }) =>
    content === null
      ? undefined
      : (bytes ?? (content ? ifThere(ledger.bytes(content)) : history.bytes(entry)));
}
