import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { CountersignError, fail, hasCode, messageOf } from "../../base/errors.ts";
import { limits, readUpTo, requireSize } from "../../base/limits.ts";
import { isText } from "../../base/text.ts";
import { withheldByGit } from "../../trust/secrets/withheld.ts";

/** The exact bytes of a text file. `path` is as the user typed it, which is how errors name it. */
export async function readTextFile(cwd: string, path: string) {
  try {
    const file = resolve(cwd, path);
    const { size, mtime } = await stat(file);
    requireSize(path, size, limits.documentBytes);
    const bytes = await readTextStream(createReadStream(file), path);
    // A pipe has no real path, and is no file of a checkout.
    const [reason] = (await withheldByGit([await realpath(file).catch(() => file)])).values();
    if (!reason) return { bytes, modifiedAt: mtime };
    return fail(
      "INVALID_INPUT",
      `${path} cannot go into the ledger: ${reason}.`,
      "Nothing was stored. If the text may be shared, use a copy that git would store as it is.",
    );
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    if (hasCode(error, "ENOENT", "ENOTDIR")) {
      fail("NOT_FOUND", `There is no file ${path}.`, `Paths start from ${cwd}.`);
    }
    if (hasCode(error, "EISDIR")) fail("INVALID_INPUT", `${path} is a folder.`, "Name one file.");
    return fail(
      "INVALID_INPUT",
      `${path} cannot be read: ${messageOf(error)}`,
      "Check its access.",
    );
  }
}

export async function readTextStream(stream: AsyncIterable<Buffer>, name: string): Promise<Buffer> {
  const bytes = await readUpTo(stream, name, limits.documentBytes);
  if (isText(bytes)) return bytes;
  return fail(
    "INVALID_INPUT",
    `${name} is binary, or text in another encoding than UTF-8.`,
    "Nothing was stored. If it is text, save it as UTF-8 and try again.",
  );
}
