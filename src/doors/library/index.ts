/// <reference types="node" preserve="true" />
import { resolve } from "node:path";
import { fail } from "../../base/errors.ts";
import { refuseUnknownFields } from "../../store/workspace/input.ts";
import { parseActor, whoIsActing } from "../../trust/identity.ts";
import { invokeRedacted } from "../../trust/secrets/redaction.ts";
import { following } from "../operations/following.ts";
import {
  type Input,
  type OperationName,
  type Output,
  operationNamed,
} from "../operations/registry.ts";
import { type EventSummary, follow, type Subscription } from "./subscription.ts";

export { CountersignError } from "../../base/errors.ts";
export type { EventSummary, Input, OperationName, Output, Subscription };

export interface OpenOptions {
  /** A folder in the repository or project. By default, the current one. */
  cwd?: string;
  /** The store's folder. By default, the one that the command line would use in `cwd`. */
  store?: string;
  /** `agent:<name>` or `person:<email>`. By default as on the command line: a person only at a terminal. */
  actor?: string;
}

export interface RunOptions {
  /** Makes a write safe to repeat: the same key gives the first result again. */
  key?: string;
  /** Ends a wait or cancels a run. */
  signal?: AbortSignal;
  /** Takes progress and warnings. */
  report?: (line: string) => void;
}

type RunArguments<Name extends OperationName> =
  Record<string, never> extends Input<Name>
    ? [input?: Input<Name>, options?: RunOptions]
    : [input: Input<Name>, options?: RunOptions];

export interface Countersign {
  readonly actor: string;
  /** Runs an operation. A refusal rejects with a `CountersignError`. */
  run<Name extends OperationName>(name: Name, ...rest: RunArguments<Name>): Promise<Output<Name>>;
  /** Each event once it is durable, in order, whichever process wrote it. */
  subscribe(subscription?: Subscription): Promise<AsyncIterable<EventSummary>>;
  /** Ends waits and subscriptions, lets other calls finish, and closes the store. */
  close(): Promise<void>;
}

/** Opens a project's store, creating it if need be. Other processes may have it open too. */
export async function openCountersign(options: OpenOptions = {}): Promise<Countersign> {
  refuseUnknownFields(["cwd", "store", "actor"], options);
  const cwd = resolve(options.cwd ?? ".");
  const acting =
    options.actor === undefined ? await whoIsActing(cwd) : { actor: parseActor(options.actor) };
  const store = following(cwd, options.store);
  await store.current();
  const closing = new AbortController();
  const running = new Set<Promise<unknown>>();
  let closed: Promise<void> | undefined;

  function until(signal?: AbortSignal): AbortSignal {
    if (closing.signal.aborted) fail("STORE_CLOSED", "The store is closed.", "Open it again.");
    return signal ? AbortSignal.any([signal, closing.signal]) : closing.signal;
  }

  function tracked<T>(work: Promise<T>): Promise<T> {
    running.add(work);
    return work.finally(() => running.delete(work));
  }

  return {
    actor: acting.actor,
    async run(name, ...[input, { key, signal, report, ...others } = {}]) {
      refuseUnknownFields(["key", "signal", "report"], others);
      const caller = { ...acting, cwd, requestId: key, signal: until(signal), report };
      const result = store
        .current()
        .then((workspace) =>
          invokeRedacted(operationNamed(name), { ...caller, workspace }, input ?? {}),
        );
      return tracked(result as Promise<Output<typeof name>>);
    },
    async subscribe({ after, types, signal, ...others } = {}) {
      refuseUnknownFields(["after", "types", "signal"], others);
      const ended = until(signal);
      const workspace = await tracked(store.current());
      const events = follow(workspace, after ?? (await workspace.ledger.log.head()), types, ended);
      return { [Symbol.asyncIterator]: () => ({ next: () => tracked(events.next()) }) };
    },
    close() {
      closing.abort();
      closed ??= Promise.allSettled(running).then(async () => {
        await store.close();
      });
      return closed;
    },
  };
}
