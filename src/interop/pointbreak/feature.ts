import type { Feature } from "../../store/workspace/feature.ts";
import { recordKept } from "./translation.ts";

export const pointbreak = { events: [recordKept], operations: [] } satisfies Feature;
