import type { Feature } from "../../../store/workspace/feature.ts";
import { gate } from "./gate.ts";
import { land, landAll, landEach } from "./land.ts";
import { showStanding } from "./standing.ts";
import { why } from "./why.ts";

export const landing = {
  operations: [land, landAll, landEach, showStanding, gate, why],
} satisfies Feature;
