import pg from "pg";
import { CountersignError, messageOf } from "../../../base/errors.ts";

type Explanation = [code: Uppercase<string>, what: string, hint: string];

const SIGN_IN: Explanation = [
  "STORE_DENIED",
  "refused to sign this user in",
  "Check the user in the address, and the password there or in PGPASSWORD.",
];

/** By SQLSTATE, or by its two-letter class. */
const EXPLANATIONS: Record<string, Explanation> = {
  "28": SIGN_IN,
  "3D": ["NOT_FOUND", "does not exist", "Create it with `createdb`, or correct the address."],
  "42501": [
    "STORE_DENIED",
    "does not give this user the rights that a store needs",
    "Connect as the database's owner, or ask for the grants that docs/engines.md lists.",
  ],
  "25006": ["STORE_READ_ONLY", "cannot be written", "Name the primary server, not a standby."],
  "53100": ["DISK_FULL", "has no room", "Nothing was stored. Free some space there and retry."],
  "55P03": [
    "STORE_BUSY",
    "was held by another session for longer than the limit",
    "Nothing was written. Try again; if it repeats, look for that session in pg_stat_activity.",
  ],
  XX001: ["STORE_CORRUPT", "is damaged", "Keep a copy of it, then restore a backup."],
};

/** Whether the same statement may succeed on a new connection. */
export function isDisconnection(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return /^(08|57P|53300)/.test(error.code ?? "");
  // All else that the driver throws comes from the socket, TLS or the sign-in exchange.
  return !lacksPassword(error);
}

export function explainFailure(cause: unknown, name: string, mayHaveWritten = false): unknown {
  const explanation = explanationOf(cause, mayHaveWritten);
  if (!explanation) return cause;
  const [code, what, hint] = explanation;
  // A host with several addresses fails with a list of errors, and no message of its own.
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  return new CountersignError(code, `${name} ${what} (${reason}).`, hint, { cause });
}

function explanationOf(cause: unknown, mayHaveWritten: boolean): Explanation | undefined {
  if (isDisconnection(cause)) {
    const hint = mayHaveWritten
      ? "The write is stored whole or not at all. Once the server is back, look with " +
        "`countersign log`, or repeat it with the same --key."
      : "Check that the server runs, and the host, port and sslmode in the address.";
    return ["STORE_UNREACHABLE", "cannot be reached", hint];
  }
  if (!(cause instanceof pg.DatabaseError)) return SIGN_IN;
  const state = cause.code ?? "";
  return EXPLANATIONS[state] ?? EXPLANATIONS[state.slice(0, 2)];
}

function lacksPassword(error: unknown): boolean {
  return messageOf(error).startsWith("SASL:");
}
