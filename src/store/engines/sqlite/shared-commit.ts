import { CountersignError } from "../../../base/errors.ts";
import { formats } from "../../../base/formats.ts";
import type { Database } from "../../../base/sqlite/database.ts";
import { readOnly } from "../../../base/sqlite/faults.ts";
import { Batcher } from "../../log/batcher.ts";
import { requireKnownFormat } from "./schema.ts";

/** Writers that wait in one process share one transaction, and so one sync. */
export function sharedWrites(db: Database) {
  const commits = new Batcher((changes: (() => void)[]) =>
    db.transaction(() => {
      // Checked under the lock, since a newer program may upgrade the file while it is open here.
      const version = requireKnownFormat(db);
      // Only a file that cannot be written is left as old as it was found.
      if (version < formats.sqlite.current) throw readOnly(db.file, `it has format ${version}`);
      return changes.map((change) => change());
    }),
  );

  /** `change` may refuse with a `CountersignError`, but only before it has changed anything. */
  async function write<T>(change: () => T): Promise<T> {
    let outcome!: T | CountersignError;
    await commits.submit(() => {
      outcome = resultOrRefusal(change);
    });
    if (outcome instanceof CountersignError) throw outcome;
    return outcome;
  }

  return { write, idle: () => commits.idle() };
}

function resultOrRefusal<T>(change: () => T): T | CountersignError {
  try {
    return change();
  } catch (error) {
    if (error instanceof CountersignError) return error;
    throw error;
  }
}
