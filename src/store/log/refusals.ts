import { CountersignError } from "../../base/errors.ts";

/** The refusals of the log port, worded once for every engine. */
export const refusals = {
  keyConflict: () =>
    new CountersignError(
      "KEY_CONFLICT",
      "This key was already used for something different.",
      "Nothing was stored. Repeat the first request exactly, or use a new key.",
    ),
  guardFailed: () =>
    new CountersignError(
      "GUARD_FAILED",
      "Another writer changed the same subject first.",
      "Nothing was stored. Read again, then retry.",
    ),
  leaseLost: (name: string) =>
    new CountersignError(
      "LEASE_LOST",
      `The lease on ${name} is no longer held by this worker.`,
      "Nothing was stored. Stop, and let the new holder go on.",
    ),
};
