import type { Feature } from "../../store/workspace/feature.ts";

export const pointbreak = { operations: [] } satisfies Feature;
