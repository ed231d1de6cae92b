import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { npm, peerFile } from "./peers.js";

// Every commit is synced, as ours are. It also gets our small pages and few checkpoints.
const FILE_SETTINGS = "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL";
const SETTINGS = [
  "PRAGMA wal_autocheckpoint = 4000",
  "PRAGMA synchronous = FULL",
  "PRAGMA fullfsync = ON",
];

/** Emmett's SQLite store on one held connection. Nothing, where its driver cannot be built. */
export async function openEmmett(fileName) {
  const entry = peerFile("@event-driven-io/emmett-sqlite/dist/index.js");
  if (!buildDriver()) return undefined;
  const { getSQLiteEventStore, sqliteConnection } = await import(pathToFileURL(entry).href);
  // It has no setting for the page size, which must be chosen before its first statement.
  const file = new DatabaseSync(fileName);
  file.exec(FILE_SETTINGS);
  file.close();
  const connection = sqliteConnection({ fileName });
  await connection.batchCommand(SETTINGS);
  const store = getSQLiteEventStore({
    fileName,
    connectionOptions: { singleton: true, connection },
    schema: { autoMigration: "None" },
  });
  await store.schema.migrate();
  return { append: store.appendToStream, close: connection.close };
}

/** The first time, this compiles SQLite for a few minutes. */
function buildDriver() {
  const folder = peerFile("sqlite3");
  if (existsSync(`${folder}/build/Release/node_sqlite3.node`)) return true;
  try {
    npm("explore sqlite3 -- npm run rebuild");
    return true;
  } catch {
    return false;
  }
}
