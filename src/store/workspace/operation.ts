import { randomUUID } from "node:crypto";
import type * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { requirePerson } from "./actor.ts";
import { type Exactly, parseInput } from "./input.ts";
import { afterStoring, isStorageFault } from "./storage-fault.ts";
import type { Call, Caller, Operation } from "./workspace.ts";

const MOST_RERUNS = 8;
/** A write of this many events, such as an import or a sync, indexes them itself. */
const BULK_EVENTS = 100;

export type ResultOf<Declared extends Operation> = z.output<Declared["output"]>;

export function defineOperation<
  Name extends string,
  Input extends z.ZodObject,
  Output extends z.ZodType,
>(operation: Operation<Name, Input, Output>) {
  return operation;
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
    afterReply: operation.answersFromEvents && caller.afterReply,
  };
  if (requestId) call.requestDigest = sha256(canonicalJson([requestId, operation.name, input]));
  const { workspace } = caller;
  let isStored = false;
  call.onStored = () => {
    isStored = true;
  };
  try {
    const result = await workspace.views.read(
      async (db) => {
        const [start, current] = [db.position, { ...workspace, db }];
        const output = await operation.run({ ...call, workspace: current }, input);
        const isWrite = operation.access !== "read" && !operation.maintainsViews;
        if (isWrite && db.position - start >= BULK_EVENTS)
          await (await import("./memory-index.ts")).indexAfterWrite(current);
        return output;
      },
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
