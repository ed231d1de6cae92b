import { useEffect, useEffectEvent, useRef, useState } from "react";
import { readStored, writeStored } from "../ui/stored.ts";
import { getJson, type Input, type OperationName, type Output, Refusal, write } from "./client.ts";
import { onChange, refresh } from "./queries.ts";
import { session } from "./session.ts";

export type Progress =
  | { phase: "idle" | "sending" | "checking" | "unknown" | "unsent" }
  | { phase: "refused"; refusal: Refusal };

export interface Action<Fields = never> {
  progress: Progress;
  /** True until the last request's outcome is known. */
  busy: boolean;
  /** Why it would be refused, where that is known beforehand. */
  refusal?: string;
  /** Busy, or sure to be refused. */
  disabled: boolean;
  run(input: Fields): void;
  /** Forgets the last refusal. */
  dismiss(): void;
  checkAgain(): void;
}

interface Attempt {
  id: string;
  body: string;
}

const CHECK_DELAYS_MS = [0, 500, 1000, 2000, 4000];

/**
 * Every write goes through here. When no answer comes, it asks the server what became of the
 * request. `slot` names the form, so that a request cut off by a reload is followed up as well.
 */
export function useAction<Name extends OperationName>(
  operation: Name,
  slot: string,
  onDone?: (result: Output<Name>, sent: Input<Name>) => void,
): Action<Input<Name>> {
  const key = `request:${operation}:${slot}`;
  const [progress, setProgress] = useState<Progress>({ phase: "idle" });
  const unsent = useRef<Attempt>(undefined);
  const working = useRef(false);

  /** Resolves to what went wrong, when that leaves the outcome unknown. */
  async function send({ id, body }: Attempt): Promise<{ error: unknown } | undefined> {
    let result: Output<Name>;
    try {
      result = await write(operation, body, id);
    } catch (error) {
      // A fault in the server may have come after the commit.
      if (!(error instanceof Refusal) || error.status >= 500) return { error };
      await refresh();
      end({ phase: "refused", refusal: error });
      return undefined;
    }
    await refresh();
    end({ phase: "idle" });
    onDone?.(result, JSON.parse(body));
    return undefined;
  }

  async function reconcile(attempt: Attempt, cause?: unknown): Promise<void> {
    setProgress({ phase: "checking" });
    for (const delay of CHECK_DELAYS_MS) {
      await new Promise((resolve) => setTimeout(resolve, delay));
      const recorded = await wasRecorded(attempt.id);
      if (recorded === false) {
        const refused = cause instanceof Refusal;
        return end(refused ? { phase: "refused", refusal: cause } : { phase: "unsent" }, attempt);
      }
      // Replaying a recorded request only fetches its first result.
      if (recorded && !(await send(attempt))) return;
    }
    setProgress({ phase: "unknown" });
  }

  function end(outcome: Progress, notRecorded?: Attempt): void {
    writeStored(key, undefined);
    unsent.current = notRecorded;
    setProgress(outcome);
  }

  function exclusively(work: () => Promise<void>): void {
    if (working.current) return;
    working.current = true;
    void work().finally(() => {
      working.current = false;
    });
  }

  function checkAgain(): void {
    const attempt = readStored<Attempt>(key);
    if (attempt) exclusively(() => reconcile(attempt));
  }

  function run(input: Input<Name>): void {
    if (readStored(key)) return checkAgain();
    const body = JSON.stringify(input);
    // The same words keep their id, in case the first request is only slow to arrive.
    const attempt =
      unsent.current?.body === body ? unsent.current : { id: crypto.randomUUID(), body };
    exclusively(async () => {
      writeStored(key, attempt);
      setProgress({ phase: "sending" });
      const unanswered = await send(attempt);
      if (unanswered) await reconcile(attempt, unanswered.error);
    });
  }

  const resume = useEffectEvent(checkAgain);
  useEffect(() => resume(), [key]);

  const dismiss = () =>
    setProgress((last) => (last.phase === "refused" ? { phase: "idle" } : last));
  useEffect(() => (isConflict(progress) ? onChange(dismiss) : undefined), [progress]);

  const busy = ["sending", "checking", "unknown"].includes(progress.phase);
  const refusal = session.refused[operation];
  return { progress, busy, refusal, disabled: busy || !!refusal, run, checkAgain, dismiss };
}

/** The action, disabled if there is a `reason` against it. */
export function refusing<Fields>(action: Action<Fields>, reason?: string): Action<Fields> {
  return reason && !action.refusal ? { ...action, refusal: reason, disabled: true } : action;
}

/** Whether it was refused for how things stand, and not for what was sent. */
export function isConflict(progress: Progress): boolean {
  return progress.phase === "refused" && progress.refusal.status === 409;
}

/** Undefined while the server cannot say. */
function wasRecorded(requestId: string): Promise<boolean | undefined> {
  return getJson<{ recorded: boolean }>(`requests/${requestId}`).then(
    ({ recorded }) => recorded,
    () => undefined,
  );
}
