import { memoize } from "../../base/memoize.ts";
import { type Revision, revisionProposed } from "../../review/events.ts";
import { diffLines } from "../../review/lines.ts";
import { loadReview } from "../../review/load.ts";
import { isAcceptance, type Review } from "../../review/settle.ts";
import { ifThere } from "../../review/texts.ts";
import type { BytesRef } from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import type { View } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import type { Overlap } from "../../store/workspace/landing-status.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { isBinary } from "./blobs.ts";
import { readFileList } from "./file-list.ts";
import type { ReadVersion, Version } from "./landing/sources.ts";
import { stateIn } from "./landing/trace.ts";
import { type EntryChange, withoutRenames } from "./raw-diff.ts";
import { codeChange } from "./schema.ts";
import { stackOf } from "./stack.ts";

/** Only so many of the latest proposals are compared, so the cost does not grow with the ledger. */
const COMPARED = 100;

/** So that only the proposals which share a path are read. */
const changedPathsView: View = {
  name: "changed_paths",
  version: 1,
  readsContent: true,
  types: [revisionProposed.type],
  foldSize: 100,
  tables: {
    changed_paths: `CREATE TABLE changed_paths (
      position INTEGER, path TEXT, PRIMARY KEY (position, path)) WITHOUT ROWID`,
  },
  async fold(events, ledger) {
    const rows: [number, string][] = [];
    for (const event of events) {
      if (!isOfType(event, revisionProposed)) continue;
      for (const { path } of await changedBy(ledger, event)) rows.push([event.position, path]);
    }
    return (db) => {
      for (const row of rows) db.run("INSERT OR IGNORE INTO changed_paths VALUES (?, ?)", ...row);
    };
  },
};

const SHARING_A_PATH = `
  WITH own AS (SELECT id, status, position FROM proposals WHERE id IN (SELECT value FROM json_each(?))),
  latest AS (SELECT id, status, position FROM proposals ORDER BY position DESC LIMIT ${COMPARED}),
  changed AS (
    SELECT id, position, path, count(*) OVER (PARTITION BY path) AS proposals
    FROM (SELECT * FROM own UNION SELECT * FROM latest) CROSS JOIN changed_paths USING (position)
    WHERE status NOT IN ('rejected', 'withdrawn')
      AND +path IN (SELECT path FROM own CROSS JOIN changed_paths USING (position)))
  SELECT DISTINCT id FROM changed WHERE proposals > 1 ORDER BY position DESC`;

async function changedBy(ledger: Ledger, { payload }: Revision) {
  const change = payload.kind === "code" ? codeChange.safeParse(payload.change).data : undefined;
  if (!change || change.hunksOnly) return [];
  return withoutRenames((await ifThere(readFileList(ledger, change.files))) ?? []);
}

/** For each of some proposals, the others that change the same lines. One of a pair is unfinished. */
export async function findOverlaps(workspace: Workspace, ids: string[]) {
  const { ledger } = workspace;
  const db = await workspace.db.including(changedPathsView);
  const sharing = db.all<{ id: string }>(SHARING_A_PATH, JSON.stringify(ids));
  const touching = new Map<string, { review: Review; file: EntryChange<Version> }[]>();
  for (const review of sharing.flatMap(({ id }) => loadReview(db, id) ?? [])) {
    for (const file of await changedBy(ledger, review.latest)) {
      touching.set(file.path, [...(touching.get(file.path) ?? []), { review, file }]);
    }
  }

  const bytes = memoize(String, (content: BytesRef) => ifThere(ledger.bytes(content)));
  const read: ReadVersion = async ({ content }) => (content ? bytes(content) : undefined);
  const linesAround = memoize(
    ({ before, after }) => `${before?.oid} ${after?.oid}`,
    (file: EntryChange<Version>) => linesAroundEdits(file, read),
  );
  const overlaps = new Map(ids.map((id) => [id, [] as Overlap[]]));
  for (const [path, entries] of touching) {
    for (const [index, one] of entries.entries()) {
      for (const other of entries.slice(index + 1)) {
        const pair = [one.review, other.review] as const;
        if (!pair.some(({ id }) => overlaps.has(id))) continue;
        if (pair.every(({ status }) => isAcceptance(status))) continue;
        const [own, theirs] = [await linesAround(one.file), await linesAround(other.file)];
        if (own && theirs && ![...own].some((line) => theirs.has(line))) continue;
        if (stackOf(db, one.review).includes(other.review.id)) continue;
        const isSameBase = one.file.before?.oid === other.file.before?.oid;
        const collide =
          (await obstructs(one.file, other.file, read)) ||
          (!isSameBase && (await obstructs(other.file, one.file, read)));
        if (!collide) continue;
        await note(one.review, other.review, path);
        await note(other.review, one.review, path);
      }
    }
  }
  return overlaps;

  async function note(review: Review, { id, latest, status }: Review, path: string) {
    const listed = overlaps.get(review.id);
    const known = listed?.find((each) => each.id === id);
    if (known) known.paths.push(path);
    else if (listed) {
      const title = await ledger.text(latest.payload.title);
      listed.push({ id, title, accepted: isAcceptance(status), paths: [path] });
    }
  }
}

/**
 * The lines that a change to a text replaces, with their neighbours; `undefined` stands for either
 * end of the file. Two changes that share none cannot collide, which saves merging them.
 */
async function linesAroundEdits({ before, after }: EntryChange<Version>, read: ReadVersion) {
  if (!before?.mode.startsWith("100") || before.mode !== after?.mode) return undefined;
  const [from, to] = [await read(before), await read(after)];
  if (!from || !to || isBinary(from) || isBinary(to)) return undefined;
  const diff = diffLines(from.toString("latin1"), to.toString("latin1"));
  const padded = [undefined, ...diff.before, undefined];
  return new Set(diff.hunks.flatMap(({ before: { start, end } }) => padded.slice(start, end + 2)));
}

/** Whether `other` could be made on the file before `one`, and cannot after it. */
async function obstructs(
  one: EntryChange<Version>,
  other: EntryChange<Version>,
  read: ReadVersion,
) {
  return (
    (await stateIn(other, one.before, read)) === "due" &&
    (await stateIn(other, one.after, read)) !== "due"
  );
}
