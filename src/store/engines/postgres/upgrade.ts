import type pg from "pg";
import { CountersignError, hasCode, messageOf } from "../../../base/errors.ts";
import { historyOf, stepsFrom } from "../../../base/formats.ts";
import type { Report } from "../../../base/progress.ts";
import { upgradeFormat1 } from "./format-1.ts";
import { VERSION } from "./schema.ts";
import { WRITE_LOCK } from "./write-functions.ts";

const history = historyOf("postgres", [upgradeFormat1]);

// New tables must belong to the owner of the old ones, also when an administrator gets here first.
const ACT_AS_OWNER = `SELECT set_config('role', tableowner, true) FROM pg_tables
  WHERE schemaname = 'countersign' AND tablename = 'format'`;

/**
 * Brings an older schema up to date in one transaction, under the lock that every write takes. Of
 * several processes only the first has work to do, and one that is cut off has changed nothing.
 */
export async function upgrade(client: pg.ClientBase, name: string, report: Report): Promise<void> {
  await client.query(`BEGIN; SELECT ${WRITE_LOCK}`);
  const [{ version }] = (await client.query(VERSION)).rows;
  const steps = version < history.current ? stepsFrom(history, version, name) : [];
  if (steps.length === 0) {
    await client.query("COMMIT");
    return;
  }
  try {
    await client.query(ACT_AS_OWNER);
    for (const step of steps) await step(client, report);
    await client.query(`UPDATE countersign.format SET version = ${history.current}; COMMIT`);
  } catch (cause) {
    if (!hasCode(cause, "42501", "25006", "2BP01")) throw cause;
    throw new CountersignError(
      "MIGRATION_FAILED",
      `${name} has format ${version}, and could not be upgraded: ${messageOf(cause)}.`,
      "Nothing was changed. The schema's owner upgrades it with `countersign status` on the primary " +
        "server, once no view of theirs depends on its tables.",
      { cause },
    );
  }
  report(`Upgraded ${name} to format ${history.current}. Everyone who uses it needs this version.`);
}
