import { formats } from "../../base/formats.ts";
import { sha256 } from "../../base/hash.ts";
import type { Database } from "../../base/sqlite/database.ts";
import type { View } from "./view.ts";

type Layout = Pick<View, "name" | "version" | "tables" | "readsContent">;

interface Cursor {
  position: number;
  /** The event at that position, which tells this ledger's views from another's. */
  id: string;
}

export const CURSORS_TABLE = `
  CREATE TABLE IF NOT EXISTS view_cursors (
    name TEXT PRIMARY KEY, layout TEXT, tables TEXT, reads_content INTEGER, position INTEGER, id TEXT
  )`;

/** Nothing, when the view's tables are absent or were laid out by another version. */
export function cursorOf(db: Database, view: Layout): Cursor | undefined {
  const sql = "SELECT position, id FROM view_cursors WHERE name = ? AND layout = ?";
  return db.get(sql, view.name, layoutOf(view));
}

/** Whether the view exists, and has folded every event that the `events` view holds for it. */
export function isFolded(db: Database, view: View): boolean {
  const { types } = view;
  const ofTypes = types?.length
    ? `INDEXED BY events_by_type WHERE type IN (${types.map(() => "?").join()})`
    : `WHERE ${!types}`;
  const sql = `SELECT 1 FROM view_cursors AS cursor WHERE name = ? AND layout = ? AND NOT EXISTS (
    SELECT 1 FROM events ${ofTypes} AND events.position > cursor.position AND counts)`;
  return db.get(sql, view.name, layoutOf(view), ...(types ?? [])) !== undefined;
}

/** Creates the view first, if need be. */
export async function cursorIn(db: Database, view: Layout): Promise<Cursor> {
  const cursor = cursorOf(db, view);
  if (cursor) return cursor;
  await db.transaction(() => cursorOf(db, view) ?? createView(db, view));
  return cursorIn(db, view);
}

/** False if another process moved the cursor first; the caller then looks again. */
export function advance(db: Database, view: Layout, from: Cursor, to: Cursor, change: () => void) {
  return db.transaction(() => {
    if (cursorOf(db, view)?.position !== from.position) return false;
    change();
    moveCursor(db, view, to);
    return true;
  });
}

export function moveCursor(db: Database, { name }: Layout, { position, id }: Cursor): void {
  db.run("UPDATE view_cursors SET position = ?, id = ? WHERE name = ?", position, id, name);
}

export function createView(db: Database, view: Layout): void {
  dropView(db, view.name);
  for (const [name, sql] of Object.entries(view.tables))
    db.exec(`DROP TABLE IF EXISTS "${name}"; ${sql}`);
  db.run(
    "INSERT INTO view_cursors VALUES (?, ?, ?, ?, 0, '')",
    view.name,
    layoutOf(view),
    JSON.stringify(Object.keys(view.tables)),
    Number(view.readsContent ?? false),
  );
}

/** Their next reader creates and folds them anew. */
export function outdateViewsExcept(db: Database, kept: Layout): void {
  db.run("UPDATE view_cursors SET layout = '' WHERE name != ?", kept.name);
}

export function dropAllViews(db: Database): void {
  dropViewsWhere(db, "true");
}

export function dropContentViews(db: Database): void {
  dropViewsWhere(db, "reads_content");
}

function dropViewsWhere(db: Database, condition: string): void {
  const views = db.all<{ name: string }>(`SELECT name FROM view_cursors WHERE ${condition}`);
  for (const { name } of views) dropView(db, name);
}

function dropView(db: Database, name: string): void {
  const sql = "SELECT value FROM view_cursors, json_each(tables) WHERE name = ?";
  for (const { value } of db.all<{ value: string }>(sql, name)) {
    db.exec(`DROP TABLE IF EXISTS "${value}"`);
  }
  db.run("DELETE FROM view_cursors WHERE name = ?", name);
}

/** Raise it when the rule of which events reach the views changes. */
const FEED_VERSION = 2;

const layouts = new WeakMap<Layout, string>();

/** Views hold events as this program reads them, so a new event format outdates them all. */
function layoutOf(view: Layout): string {
  const layout =
    layouts.get(view) ??
    sha256(JSON.stringify([view.version, view.tables, formats.event.current, FEED_VERSION]));
  layouts.set(view, layout);
  return layout;
}
