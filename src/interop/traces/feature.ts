import type { Feature } from "../../store/workspace/feature.ts";
import { trace } from "./trace.ts";

export const traces = { operations: [trace] } satisfies Feature;
