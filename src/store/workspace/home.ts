import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { link, mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { fail, hasCode, messageOf, unlessAbsent } from "../../base/errors.ts";
import { renameOver } from "../../base/retry.ts";
import { decodeText } from "../../base/text.ts";

export { homePath } from "./home-path.ts";

export async function readSettings<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(decodeText(readFileSync(file))));
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    return fail(
      "INVALID_SETTINGS",
      `${file} cannot be read: ${cause}`,
      "Mend the file, or delete it.",
    );
  }
}

/** Quick where the file is usually absent. */
export function readIfThere(file: string): string | undefined {
  try {
    return existsSync(file) ? readFileSync(file, "utf8") : undefined;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

/** Private to the user, and never seen half written. */
export async function writeSettings(
  file: string,
  value: unknown,
  { keepExisting = false } = {},
): Promise<void> {
  const temporary = `${file}.${randomUUID()}.tmp`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(temporary, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: true });
    if (keepExisting) await link(temporary, file).finally(() => rm(temporary));
    else await renameOver(temporary, file);
  } catch (error) {
    if (keepExisting && existsSync(file)) return;
    fail(
      "HOME_READ_ONLY",
      `${file} cannot be written: ${messageOf(error)}`,
      "Allow writes to that folder, or name another with COUNTERSIGN_HOME.",
    );
  }
}

/** What a folder of settings has a file for. */
export async function namesIn(folder: string): Promise<string[]> {
  const files = (await unlessAbsent(readdir(folder))) ?? [];
  return files.flatMap((file) => /^([^.].*)\.json$/.exec(file)?.[1] ?? []).sort();
}

export async function readAllSettings<T>(folder: string, schema: z.ZodType<T>): Promise<T[]> {
  const files = (await namesIn(folder)).map((name) => join(folder, `${name}.json`));
  const read = await Promise.all(files.map((file) => readSettings(file, schema)));
  return read.filter((each) => each !== undefined);
}
