import { randomUUID } from "node:crypto";
import type * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import type { Report } from "../../base/progress.ts";
import { type Acting, requirePerson } from "./actor.ts";
import { type Exactly, parseInput } from "./input.ts";
import { afterStoring, isStorageFault } from "./storage-fault.ts";
import type { Workspace } from "./workspace.ts";

const MOST_RERUNS = 8;

/** Declared once; the CLI, HTTP and every other door are built from the declaration. */
export interface Operation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> {
  name: Name;
  summary: string;
  /** `read` changes nothing, `write` is open to agents too, and `person` is a person's act. */
  access: "read" | "write" | "person";
  /**
   * The least role of a token that may call it on a shared server, where `access` does not say so.
   * A write needs `reviewer` if it spends what is the server's, such as its models or its time.
   */
  role?: "federation" | "reviewer";
  /** A read that answers every caller alike, so a door need not find out who that is. */
  anonymous?: true;
  /** It takes paths or commands of the caller's machine, so it is not offered over HTTP. */
  local?: true;
  /** It reads or writes files of the project, so a shared server refuses it. */
  usesFiles?: true;
  /** It reads `call.body`, in one of these media types, and is safe to repeat with no request id. */
  streams?: readonly string[];
  /** It rewrites or inspects the views themselves, so it gets no snapshot and catches up by itself. */
  maintainsViews?: true;
  input: Input;
  output: Output;
  run(call: Call, input: z.output<Input>): Promise<z.output<Output>>;
}

export type ResultOf<Declared extends Operation> = z.output<Declared["output"]>;

export function defineOperation<
  Name extends string,
  Input extends z.ZodObject,
  Output extends z.ZodType,
>(operation: Operation<Name, Input, Output>) {
  return operation;
}

/** What a door knows of a request. */
export interface Caller extends Acting {
  workspace: Workspace;
  cwd: string;
  /** Makes a write safe to repeat. It is never stored. */
  requestId?: string;
  signal?: AbortSignal;
  /** Takes a line of progress or a warning, for whoever is watching. */
  report?: Report;
  /** Refuses an operation that this caller's token does not cover. */
  admit?: (operation: Operation) => void;
  /** Refuses to go on once the caller's token has been revoked or has expired. */
  reauthenticate?: () => Promise<void>;
  /** For an operation that `streams`. */
  body?: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface Call extends Caller {
  requestId: string;
  signal: AbortSignal;
  report: Report;
  body: NonNullable<Caller["body"]>;
  /** Tells a repeat of this request from another under the same id. Set when the caller gave one. */
  requestDigest?: string;
  /** Told when something of this request is in the ledger. */
  onStored?: () => void;
}

export async function invoke<
  Input extends z.ZodObject,
  Output extends z.ZodType,
  Given extends z.input<Input>,
>(
  operation: Operation<string, Input, Output>,
  caller: Caller,
  given: Exactly<z.input<Input>, Given>,
): Promise<z.output<Output>> {
  requireAccess(operation, caller);
  const input = parseInput(operation.input, given);
  const { requestId, signal = new AbortController().signal, report = () => {} } = caller;
  const call: Call = {
    body: [],
    ...caller,
    signal,
    report,
    requestId: requestId || randomUUID(),
  };
  if (requestId) call.requestDigest = sha256(canonicalJson([requestId, operation.name, input]));
  const { workspace } = caller;
  let isStored = false;
  call.onStored = () => {
    isStored = true;
  };
  try {
    const result = await workspace.views.read(
      (db) => operation.run({ ...call, workspace: { ...workspace, db } }, input),
      {
        report,
        isPinned: !operation.maintainsViews,
        reruns: operation.access === "read" ? MOST_RERUNS : 0,
        mayRepeat: () => !isStored && !operation.streams,
      },
    );
    // It may have read what was written after a revocation. A write that stands is acknowledged.
    if (!isStored) await caller.reauthenticate?.();
    return result;
  } catch (error) {
    throw isStored && isStorageFault(error) ? afterStoring(error) : error;
  }
}

export function requireAccess(operation: Operation, caller: Caller): void {
  caller.admit?.(operation);
  if (operation.access === "person") requirePerson(caller);
}
