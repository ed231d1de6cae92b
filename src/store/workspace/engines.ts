import { fail } from "../../base/errors.ts";
import { ENGINE_EXAMPLES, engineFor } from "../engines/registry.ts";
import { openSqliteLog } from "../engines/sqlite/log.ts";
import type { Log } from "../log/port.ts";
import { homePath } from "./home.ts";

/** A location with no scheme is a folder. One letter before a colon is a Windows drive. */
export function schemeOf(location: string): string | undefined {
  return /^([a-z]{2,}):/i.exec(location)?.[1]?.toLowerCase();
}

export async function openLog(location: string): Promise<Log> {
  const scheme = schemeOf(location);
  if (!scheme) return openSqliteLog(location);
  const engine =
    engineFor(scheme) ??
    fail(
      "INVALID_INPUT",
      `There is no engine for "${scheme}:" stores.`,
      `Name a folder, or one of: ${ENGINE_EXAMPLES}`,
    );
  return engine.open(location, homePath("engines"));
}
