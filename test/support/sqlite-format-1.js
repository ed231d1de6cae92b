import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/base/hash.ts";
import { scratchFolder } from "./folders.js";
import { straightAt } from "./sqlite-engine.js";

export const FIRST_RELEASE = join(import.meta.dirname, "../fixtures/stores/0.1.0");
const prefixOf = (hash) => Number.parseInt(hash.slice(0, 11), 16);

/** A folder with the first release's ledger, and `added` more entries and contents in its format. */
export function ledgerOfFormat1(added = 0) {
  const folder = scratchFolder();
  copyFileSync(join(FIRST_RELEASE, "ledger.sqlite"), join(folder, "ledger.sqlite"));
  straightAt(folder, (db) => {
    const entry = db.prepare(`INSERT INTO entries SELECT NULL, ?1, ?1, ?2, ?2, body, signatures,
      nullif(?3, ''), recorded_at FROM entries WHERE position = 1`);
    const content = db.prepare("INSERT INTO contents VALUES (?, ?, CAST(? AS BLOB))");
    db.exec("BEGIN");
    for (let n = 0; n < added; n++) {
      const text = `{"id":${n}}`.padEnd(500);
      const hash = sha256(text);
      entry.run(prefixOf(hash), hash, n % 2 ? "a peer" : "");
      content.run(prefixOf(hash), hash, text);
    }
    db.exec(`INSERT INTO later_signatures VALUES (2, 'a later one');
      COMMIT; PRAGMA wal_checkpoint(TRUNCATE)`);
  });
  return folder;
}

/** All that a ledger of format 1 holds, read from its tables with none of the engine's code. */
export function holdingsOfFormat1(folder) {
  return straightAt(folder, (db) => {
    const all = (sql) => db.prepare(sql).all();
    const later = all("SELECT * FROM later_signatures");
    const entries = all(
      "SELECT position, id, key, body, signatures, arrival, recorded_at AS recordedAt FROM entries",
    ).map(({ signatures, arrival, ...entry }) => ({
      ...entry,
      signatures: [
        ...JSON.parse(signatures),
        ...later.filter((it) => it.position === entry.position).map((it) => it.signature),
      ],
      ...(arrival !== null && { arrival }),
    }));
    const hashes = all("SELECT hash FROM contents").map(({ hash }) => hash);
    return {
      entries,
      hashes,
      tags: all("SELECT * FROM tags"),
      cursors: all("SELECT * FROM cursors"),
    };
  });
}
