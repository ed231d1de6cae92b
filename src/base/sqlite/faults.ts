import { CountersignError, hasCode, messageOf } from "../errors.ts";

export const RESULT_CODE = {
  busy: 5,
  readOnly: 8,
  inputOutput: 10,
  corrupt: 11,
  full: 13,
  cannotOpen: 14,
  notADatabase: 26,
};

// The driver's `all` and `iterate` throw without a result code.
const CODE_BY_MESSAGE = new Map([
  ["database is locked", RESULT_CODE.busy],
  ["database disk image is malformed", RESULT_CODE.corrupt],
  ["disk I/O error", RESULT_CODE.inputOutput],
  ["file is not a database", RESULT_CODE.notADatabase],
]);

/** What else SQLite says when a file is not as it was left. */
const SIGNS_OF_DAMAGE =
  /malformed|corrupt|fts5 file format|vtable constructor|unsupported file format|no such (table|column|index|module|tokenizer)|has no column|values were supplied|UNIQUE constraint|disk I\/O/;

/** What it says of a damaged header, or of a damaged expression in an index. */
const UNREADABLE_SCHEMA = /^(unsupported file format|unknown function|no such function)/;

function resultCode(error: unknown): number | undefined {
  if (!(error instanceof Error)) return undefined;
  return "errcode" in error ? Number(error.errcode) & 0xff : CODE_BY_MESSAGE.get(error.message);
}

export function isBusy(error: unknown): boolean {
  return resultCode(error) === RESULT_CODE.busy;
}

/** Too broad to condemn a ledger by, but enough to throw away a file that can be made again. */
export function suggestsDamage(error: unknown): boolean {
  const code = resultCode(error);
  return (
    code === RESULT_CODE.corrupt ||
    code === RESULT_CODE.notADatabase ||
    SIGNS_OF_DAMAGE.test(messageOf(error))
  );
}

export function explainStorage(cause: unknown, file: string): unknown {
  const code = resultCode(cause);
  const explained = (name: Uppercase<string>, what: string, hint: string) =>
    new CountersignError(name, `${file} ${what} (${messageOf(cause)}).`, hint, { cause });

  if (
    code === RESULT_CODE.readOnly ||
    code === RESULT_CODE.cannotOpen ||
    hasCode(cause, "EACCES", "EPERM", "EROFS", "ENOTDIR", "EEXIST")
  ) {
    return readOnly(file, cause);
  }
  if (code === RESULT_CODE.full || hasCode(cause, "ENOSPC")) {
    return explained("DISK_FULL", "has no room", "Nothing was stored. Free some space and retry.");
  }
  if (
    code === RESULT_CODE.corrupt ||
    code === RESULT_CODE.notADatabase ||
    UNREADABLE_SCHEMA.test(messageOf(cause))
  ) {
    return damaged(file, cause);
  }
  if (code === RESULT_CODE.inputOutput) {
    return explained(
      "STORE_IO",
      "could not be read or written",
      "See whether its disk is full, over a quota or failing, then run `countersign verify`.",
    );
  }
  return cause;
}

export function damaged(file: string, cause: unknown): CountersignError {
  const message = `${file} is damaged (${messageOf(cause)}).`;
  const hint =
    "`countersign restore <backup>` puts a backup in its place, and keeps the damaged file.";
  return new CountersignError("STORE_CORRUPT", message, hint, { cause });
}

export function readOnly(file: string, cause: unknown): CountersignError {
  const message = `${file} cannot be written (${messageOf(cause)}).`;
  const hint =
    "In an agent's sandbox, use the MCP tools (`propose`, `comment`, `ask`, `remember`), which run " +
    "outside it. Else allow writes to that folder, or name another with --store or COUNTERSIGN_STORE.";
  return new CountersignError("STORE_READ_ONLY", message, hint, { cause });
}
