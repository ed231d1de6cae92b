import { stripVTControlCharacters } from "node:util";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { plural } from "../../base/terminal.ts";
import { type Session, wrongUsage } from "../../store/workspace/command.ts";
import { invoke, type ResultOf } from "../../store/workspace/operation.ts";
import { importFile } from "./import.ts";
import * as render from "./print.ts";
import type { previewMerge } from "./refresh.ts";
import { documentAt, readTextFile, readTextStream } from "./working-copy.ts";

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

export function hunkNumbers(text: string | undefined): number[] | undefined {
  return text?.split(",").flatMap((part) => {
    const [, first, last = first] = /^\s*(\d{1,6})(?:-(\d{1,6}))?\s*$/.exec(part) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (length > 0) return Array.from({ length }, (_, index) => Number(first) + index);
    return wrongUsage("--hunks is invalid. It must be numbers or ranges, such as 1,3-4.");
  });
}

type Merge = ResultOf<typeof previewMerge>;

const commandFor = ({ proposalId, documentId }: Merge) =>
  `countersign doc merge ${shortId(proposalId ?? documentId)}`;

export async function printMerge(session: Session, merge: Merge): Promise<void> {
  await session.printExact(merge.body, merge, ({ body }) => [body]);
  const of = [merge.base, merge.joins].map(shortId).join(" ");
  const title = merge.titles.length > 1 ? " --title <title>" : "";
  session.note(
    `It marks ${plural(merge.collisions, "collision")}. Edit it, then: ${commandFor(merge)} --of ${of} --file <file>${title}`,
  );
}

/** A text that was merged earlier lacks whatever has arrived since, and would drop it. */
export function requireSameSides(merge: Merge, of: string[] = []): void {
  const hint = `\`${commandFor(merge)} --print\` gives the text to edit, and the command that stores it.`;
  if (of.length !== 2) fail("INVALID_INPUT", "--file needs the two ids of --of.", hint);
  if ([merge.base, merge.joins].every((id) => of.some((given) => id.startsWith(given)))) return;
  fail("STALE_BASE", "Another version has arrived since that text was printed.", hint);
}
