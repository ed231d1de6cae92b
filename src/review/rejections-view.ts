import { eventById, eventsOf, selectEvents } from "../store/views/events.ts";
import type { Database, PlacedEvent, SqlValue, View } from "../store/views/view.ts";
import type { ChangedFile, Workspace } from "../store/workspace/workspace.ts";
import { decisionMade, type Revision, revisionProposed } from "./events.ts";
import { linesOf } from "./lines.ts";
import { editsIn, filesIn } from "./texts.ts";

/** Each lookup gives the latest rejections that fit, up to this many. */
const MOST_FOUND = 200;
const TELLTALE_CHARACTERS = 200;

/**
 * Every revision that anyone ever rejected; whether that still stands is settled when reading. One
 * that changes files is filed under a line that it adds, which any change that contains it has too.
 */
export function rejectionsView(workspace: Workspace): View {
  return {
    name: "rejections",
    version: 1,
    // A rejection can arrive before its revision.
    types: [decisionMade.type, revisionProposed.type],
    readsContent: true,
    tables: {
      rejections: `
        CREATE TABLE rejections (position INTEGER PRIMARY KEY, object_id TEXT, path TEXT, line TEXT);
        CREATE INDEX rejections_by_object ON rejections (object_id);
        CREATE INDEX rejections_by_line ON rejections (path, line) WHERE path NOTNULL`,
    },
    async fold(events) {
      const rows: SqlValue[][] = [];
      for (const subject of new Set(events.map((event) => event.subject))) {
        for (const revision of rejectedIn(workspace.db, subject)) {
          const telltale = await telltaleOf((await filesIn(workspace, revision)) ?? []);
          rows.push([revision.position, revision.payload.objectId, ...telltale]);
        }
      }
      return (db) => {
        for (const row of rows) db.run("REPLACE INTO rejections VALUES (?, ?, ?, ?)", ...row);
      };
    },
  };
}

export function rejectedAs(db: Database, objectId: string) {
  return selectRejected(db, "object_id = ?", objectId);
}

export function hasRejectedFiles(db: Database): boolean {
  return db.get("SELECT 1 FROM rejections WHERE path NOTNULL") !== undefined;
}

/** The rejected revisions that a change to `files` might contain. */
export async function rejectedWithin(db: Database, files: readonly ChangedFile[]) {
  const found = [];
  for (const file of files) {
    if (!db.get("SELECT 1 FROM rejections WHERE path = ?", file.path)) continue;
    const lines = ["", ...linesOf((await file.text("after")) ?? "")].map(asTelltale);
    const where = "path = ? AND line IN (SELECT value FROM json_each(?))";
    found.push(...selectRejected(db, where, file.path, JSON.stringify(lines)));
  }
  return found;
}

function selectRejected(db: Database, where: string, ...values: string[]) {
  const positions = `SELECT position FROM rejections WHERE ${where} ORDER BY position DESC LIMIT ?`;
  const clauses = `WHERE position IN (${positions})`;
  return selectEvents<Revision["payload"]>(db, clauses, ...values, MOST_FOUND);
}

function rejectedIn(db: Database, proposalId: string): PlacedEvent<Revision["payload"]>[] {
  return eventsOf(db, proposalId, decisionMade)
    .filter(({ payload }) => payload.value === "rejected")
    .flatMap(({ payload }) => eventById<Revision["payload"]>(db, payload.revision) ?? [])
    .filter(({ type }) => type === revisionProposed.type);
}

/** The longest whole line that the first file gains, as the likeliest to be found nowhere else. */
async function telltaleOf([file]: ChangedFile[]) {
  if (!file) return [null, null];
  const longest = (await editsIn(file))
    .flatMap(({ added }) => linesOf(added))
    .reduce((best, line) => (line.endsWith("\n") && line.length > best.length ? line : best), "");
  return [file.path, asTelltale(longest)];
}

function asTelltale(line: string): string {
  return line.slice(0, TELLTALE_CHARACTERS).replaceAll("\0", "").toWellFormed();
}
