// Checks every page and index of a SQLite file. It is a process, since no thread can be stopped
// inside that one long call.
import { DatabaseSync } from "@photostructure/sqlite";

const [url, timeout] = process.argv.slice(2);
try {
  const db = new DatabaseSync(new URL(url), { readOnly: true, timeout: Number(timeout) });
  console.log(JSON.stringify(db.prepare("PRAGMA integrity_check(1)").get()));
} catch ({ message, errcode }) {
  console.log(JSON.stringify({ error: { message, errcode } }));
}
