import type { Log } from "../port.ts";

/** What the suite needs from an engine. A place is whatever names one store: a folder, a URL. */
export interface Engine {
  /** A place that holds no store yet. Removing it afterwards is up to the caller. */
  newPlace(): string | Promise<string>;
  /** Opens the store at a place, creating it if need be. */
  open(place: string): Promise<Log>;
  /** The URL of a module that exports the same `open`, for plain Node processes to import. */
  moduleUrl: string;
  /** Skips the cases in which processes share a store. Crashes are still tried. */
  oneProcessPerStore?: boolean;
  /**
   * Goes past the port to change the entry at a position, while no log is open.
   * Resolves to whether the engine refused.
   */
  tamper(place: string, how: Tampering, position: number): Promise<boolean>;
  /**
   * Runs `write` with a fault at its nth step, counted from 1: a statement, a request, a file
   * operation. Resolves to whether `write` got that far. `write` itself never rejects.
   */
  failAtStep(place: string, step: number, write: () => Promise<void>): Promise<boolean>;
}

export type Tampering = "update" | "delete" | "replace";
