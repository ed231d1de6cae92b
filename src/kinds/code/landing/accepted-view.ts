import { hashJson, sha256 } from "../../../base/hash.ts";
import { decisionMade, type Revision, revisionProposed } from "../../../review/events.ts";
import { bareLinesOf } from "../../../review/lines.ts";
import { isAcceptance } from "../../../review/settle.ts";
import { editsIn, ifThere } from "../../../review/texts.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import { eventsOf } from "../../../store/views/events.ts";
import type { Database, View } from "../../../store/views/view.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { readFileList } from "../file-list.ts";
import type { Entry } from "../raw-diff.ts";
import { type CodeChange, codeChange, type FileChange } from "../schema.ts";
import { textOf } from "../text.ts";
import { openingOf, readSides, type Tokens, tokensOf } from "./tokens.ts";
import { writingOf } from "./wrote.ts";

/** Each key gives the latest revisions that are filed under it, up to this many. */
const MOST_FOUND = 50;

const key = (...parts: string[]) => Number.parseInt(sha256(parts.join("\0")).slice(0, 12), 16);

/** What a revision is filed under. A key only suggests one; the reader compares the content. */
export const keys = {
  base: (commit: string) => key("base", commit),
  sameEdits: (editsId: string) => key("edits", editsId),
  result: (path: string, entry: Entry | null) => key("result", path, entry?.oid ?? ""),
  /** Two for every line that it adds. The second outlasts new line breaks and another file. */
  adds: (path: string, text: Tokens, line: number) => key("adds", path, tokensOf(text, line)),
  opening: (text: Tokens, line: number) => key("opening", openingOf(text, line)),
  /** One for each file: its longest added line, else its longest removed one, else no line. */
  longestAdded: (path: string, line: string) => key("+", path, line),
  longestRemoved: (path: string, line: string) => key("-", path, line),
  noLines: (path: string) => key("file", path),
};

type EditedFile = FileChange & { added: string[]; removed: string[] };

export interface Edits {
  change: CodeChange;
  files: EditedFile[];
  /** Unlike `objectId`, it stays the same when the revision is rebased. */
  editsId: string;
}

/** A code revision's files, with the lines that each gains and loses, if it lists whole files. */
export async function readEdits(ledger: Ledger, { payload }: Revision) {
  const change = codeChange.safeParse(payload.change).data;
  if (payload.kind !== "code" || !change || change.hunksOnly) return undefined;
  const listed = await ifThere(readFileList(ledger, change.files));
  if (!listed) return undefined;
  const files: EditedFile[] = [];
  const identity = [];
  for (const file of listed) {
    const edits = await editsIn({ text: (side) => textOf(ledger, file, side) });
    const { path, oldPath, before, after, binary } = file;
    const mode = before?.mode === after?.mode ? null : (after?.mode ?? "deleted");
    const whole = binary || !after?.content ? (after?.hash ?? null) : null;
    identity.push([path, oldPath, mode, whole, edits]);
    files.push({
      ...file,
      added: edits.flatMap(({ added }) => bareLinesOf(added)),
      removed: edits.flatMap(({ removed }) => bareLinesOf(removed)),
    });
  }
  return { change, files, editsId: hashJson(identity) };
}

/** Every code revision that anyone ever accepted; whether that still stands is settled when reading. */
export function acceptedView({ db, ledger }: Workspace): View {
  return {
    name: "accepted",
    version: 2,
    // An acceptance can arrive before its revision.
    types: [decisionMade.type, revisionProposed.type],
    readsContent: true,
    foldSize: 200,
    tables: {
      accepted: `
        CREATE TABLE accepted (
          key INTEGER, proposed_at INTEGER, position INTEGER, PRIMARY KEY (key, proposed_at, position)
        ) WITHOUT ROWID`,
    },
    async fold(events) {
      const rows: [number, number, string][] = [];
      for (const subject of new Set(events.map((event) => event.subject))) {
        for (const revision of acceptedIn(db, subject)) {
          const edits = await readEdits(ledger, revision);
          const time = Date.parse(revision.occurredAt) || 0;
          if (!edits) continue;
          const filed = [...keysOf(edits), ...(await lineKeysOf(ledger, edits.files))];
          rows.push([time, revision.position, JSON.stringify(filed)]);
        }
      }
      return (db) => {
        const sql = "REPLACE INTO accepted SELECT value, ?, ? FROM json_each(?)";
        for (const row of rows) db.run(sql, ...row);
      };
    },
  };
}

export function filedUnder(db: Database, wanted: number, most = MOST_FOUND) {
  return db.all<{ id: string; subject: string }>(
    `SELECT id, subject FROM accepted CROSS JOIN events USING (position)
      WHERE key = ? ORDER BY proposed_at DESC LIMIT ?`,
    wanted,
    most,
  );
}

function acceptedIn(db: Database, proposalId: string) {
  const accepted = eventsOf(db, proposalId, decisionMade)
    .filter(({ payload }) => isAcceptance(payload.value))
    .map(({ payload }) => payload.revision);
  return eventsOf(db, proposalId, revisionProposed).filter(({ id }) => accepted.includes(id));
}

function keysOf({ change, files, editsId }: Edits) {
  return [
    keys.base(change.baseCommit ?? ""),
    keys.sameEdits(editsId),
    ...files.flatMap((file) => [
      keys.result(file.path, file.after),
      ...(file.oldPath === null ? [] : [keys.result(file.oldPath, null)]),
      longestLineKey(file),
    ]),
  ];
}

async function lineKeysOf(ledger: Ledger, files: FileChange[]): Promise<number[]> {
  const filed: number[] = [];
  for (const file of files) {
    const sides = await readSides(ledger, file);
    if (!sides) continue;
    const { after, added } = writingOf(sides);
    for (const line of added) {
      filed.push(keys.adds(file.path, after, line));
      if (!file.generated) filed.push(keys.opening(after, line));
    }
  }
  return filed;
}

function longestLineKey({ path, oldPath, added, removed }: EditedFile): number {
  const longest = (lines: string[]) =>
    lines.reduce((best, line) => (line.length > best.length ? line : best));
  if (added.length > 0) return keys.longestAdded(path, longest(added));
  if (removed.length > 0) return keys.longestRemoved(oldPath ?? path, longest(removed));
  return keys.noLines(path);
}
