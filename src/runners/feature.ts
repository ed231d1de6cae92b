import type { Feature } from "../store/workspace/feature.ts";
import { addRunner, removeRunner } from "./add.ts";
import { cancelRun } from "./cancel.ts";
import { runEnded, runnerDeclared, runStarted } from "./events.ts";
import { listRunners, showRunner } from "./runners.ts";
import { listRuns, showRun } from "./runs.ts";
import { runsView } from "./view.ts";

export const runners = {
  events: [runnerDeclared, runStarted, runEnded],
  views: [runsView],
  operations: [addRunner, removeRunner, listRunners, showRunner, showRun, listRuns, cancelRun],
} satisfies Feature;
