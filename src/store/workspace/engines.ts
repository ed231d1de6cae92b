import { fail } from "../../base/errors.ts";
import type { Report } from "../../base/progress.ts";
import { inodeOf } from "../../base/sqlite/database.ts";
import { ENGINE_EXAMPLES, engineFor } from "../engines/registry.ts";
import { ledgerFile, openSqliteLog } from "../engines/sqlite/log.ts";
import type { Log } from "../log/port.ts";
import { viewsFile } from "../views/file.ts";
import { ledgerLost } from "../views/loss.ts";
import { homePath } from "./home.ts";

/** A location with no scheme is a folder. One letter before a colon is a Windows drive. */
export function schemeOf(location: string): string | undefined {
  return /^([a-z]{2,}):/i.exec(location)?.[1]?.toLowerCase();
}

/** Whether the folder has or had a ledger. Views and a write-ahead log are only made after one. */
export function isStore(folder: string): boolean {
  const ledger = ledgerFile(folder);
  return [viewsFile(folder), `${ledger}-wal`, ledger].some((file) => inodeOf(file) !== undefined);
}

/** Before the ledger is opened, which would start an empty one and delete its write-ahead log. */
export function requireLedger(folder: string): void {
  if (isStore(folder) && inodeOf(ledgerFile(folder)) === undefined)
    throw ledgerLost(folder, "is gone: ledger.sqlite is missing or empty");
}

/** `report` is told how an upgrade of the store's format goes. */
export async function openLog(location: string, report?: Report): Promise<Log> {
  const scheme = schemeOf(location);
  if (!scheme) {
    requireLedger(location);
    return openSqliteLog(location, report);
  }
  const engine =
    engineFor(scheme) ??
    fail(
      "INVALID_INPUT",
      `There is no engine for "${scheme}:" stores.`,
      `Name a folder, or one of: ${ENGINE_EXAMPLES}`,
    );
  return engine.open(location, homePath("engines"), report);
}
