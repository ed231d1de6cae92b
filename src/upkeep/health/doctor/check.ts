import type { Log } from "../../../store/log/port.ts";
import type { Place } from "../../../store/workspace/place.ts";

/** What a check may look at. It changes none of it. */
export interface Target {
  place: Place;
  actor: string;
  /** Nothing, where no store has been made yet. */
  log(): Promise<Log | undefined>;
}

export type Note = (code: string, message: string, fix: string) => void;

/** Notes what is wrong, and returns a few words on what it saw. */
export type Check = (target: Target, note: { error: Note; warning: Note }) => Promise<string>;
