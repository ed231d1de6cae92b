import type { Feature } from "../../../store/workspace/feature.ts";
import { gate } from "./gate.ts";
import { land } from "./land.ts";
import { why } from "./why.ts";

export const landing = { operations: [land, gate, why] } satisfies Feature;
