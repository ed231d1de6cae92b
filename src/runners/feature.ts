import type { Feature } from "../store/workspace/feature.ts";
import { addRunner, listRunners, removeRunner, showRunner } from "./runners.ts";
import { cancelRun, listRuns, runsView, showRun } from "./runs.ts";

export const runners = {
  views: [runsView],
  operations: [addRunner, removeRunner, listRunners, showRunner, showRun, listRuns, cancelRun],
} satisfies Feature;
