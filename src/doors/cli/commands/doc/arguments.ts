import { stripVTControlCharacters } from "node:util";
import { InvalidArgumentError } from "@commander-js/extra-typings";
import { shortId } from "../../../../base/ids.ts";
import { importFile } from "../../../../kinds/documents/import.ts";
import { readTextFile, readTextStream } from "../../../../kinds/documents/text-file.ts";
import { documentAt } from "../../../../kinds/documents/working-copy.ts";
import { invoke } from "../../../../store/workspace/operation.ts";
import * as render from "../../render/document.ts";
import type { Session } from "../../session.ts";

const ID = /^\s*[0-9a-f]+\s*$/i;

/** Wherever a document is named, the path of its file will do. */
export async function idOf(session: Session, given: string): Promise<string> {
  return ID.test(given)
    ? given
    : documentAt((await session.caller()).workspace, session.cwd, given);
}

/** A run works on the file as it is now. `--key` is the run's, and an import needs none. */
export async function importFirst(session: Session, path: string): Promise<string> {
  if (ID.test(path)) return path;
  const caller = { ...(await session.caller()), requestId: undefined };
  const { documentId, versionId, unchanged, proposalId, heads } = await invoke(importFile, caller, {
    path,
  });
  if (!unchanged || proposalId) {
    session.note(
      proposalId
        ? `${path} has changed; that is proposed as ${shortId(proposalId)}, and the run does not see it.`
        : `Recorded ${path} as version ${shortId(versionId)}.`,
    );
  }
  warnOfHeads(session, heads);
  return documentId;
}

export function warnOfHeads(session: Session, heads: string[]): void {
  const warning = render.competing(heads);
  if (warning) session.note(stripVTControlCharacters(warning));
}

export async function readBody(session: Session, file: string | undefined) {
  if (file === undefined) return undefined;
  if (file === "-") return String(await readTextStream(process.stdin, "Standard input"));
  return String((await readTextFile(session.cwd, file)).bytes);
}

export function hunkNumbers(text: string): number[] {
  return text.split(",").flatMap((part) => {
    const [, first, last = first] = /^\s*(\d{1,6})(?:-(\d{1,6}))?\s*$/.exec(part) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (length > 0) return Array.from({ length }, (_, index) => Number(first) + index);
    throw new InvalidArgumentError("It must be numbers or ranges, such as 1,3-4.");
  });
}
