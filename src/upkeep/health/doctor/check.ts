import * as z from "zod";
import type { Log } from "../../../store/log/port.ts";
import type { Place } from "../../../store/workspace/place.ts";

export const problem = z.object({
  code: z.string(),
  severity: z
    .enum(["error", "warning"])
    .describe("An error stops work, or puts the record at risk"),
  message: z.string(),
  fix: z.string(),
});
export type Problem = z.output<typeof problem>;

/** What a check may look at. It changes none of it. */
export interface Target {
  place: Place;
  actor: string;
  /** Nothing, where no store has been made yet. */
  log(): Promise<Log | undefined>;
}

/** Adds what is wrong to `problems`, and returns a few words on what it saw. */
export type Check = (target: Target, problems: Problem[]) => Promise<string>;

export function error(code: string, message: string, fix: string): Problem {
  return { code, severity: "error", message, fix };
}

export function warning(code: string, message: string, fix: string): Problem {
  return { code, severity: "warning", message, fix };
}
