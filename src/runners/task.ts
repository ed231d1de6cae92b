import type * as z from "zod";
import type { ContentRef } from "../store/ledger/content.ts";
import type { Action } from "../store/workspace/workspace.ts";

/** What a feature asks of a runner. Nothing else in this folder knows what the work is about. */
export interface Task<Output = unknown> {
  /** A fixed word for the kind of work, such as `document.edit`. */
  name: string;
  /** The subject that it works on, so that its runs can be listed. */
  about?: string;
  /** The feature's standing instructions. What a person typed is a part. */
  instructions: string;
  parts: readonly Part[];
  output: z.ZodType<Output>;
  /** The fixture runner's answer. It is checked against `output` like any other. */
  fixture(): unknown;
  /**
   * Turns valid output into events, which commit together with the run's end, and names what it
   * made (`{ proposalId }`). The action's actor is the runner. It is called again when a guard is
   * overtaken; if it refuses, none of its events are kept and the run fails with that refusal.
   */
  finish(action: Action, output: Output, run: RunOrigin): Promise<Record<string, string>>;
}

export type Part = {
  /** A fixed word for its place in the task, such as `instruction`, `document` or `feedback`. */
  role: string;
  title?: string;
  /** `person` for what the caller selected or typed, `system` for what the feature added. */
  addedBy: "person" | "system";
  /** The event or version that it came from. */
  source?: string;
} & (
  | { /** Stored text, given as it is and not copied. */ ref: ContentRef }
  | { text: string /** By default, all that `source` names. */; madeFrom?: readonly ContentRef[] }
);

export interface RunOrigin {
  runId: string;
  /** The event that holds the snapshot: evidence for whatever the run proposes. */
  snapshotId: string;
  runner: { name: string; revision: string; isFixture: boolean };
}
