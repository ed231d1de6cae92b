import type { Feature } from "../../../store/workspace/feature.ts";
import { gate } from "./gate.ts";
import { land, landAll, landEach } from "./land.ts";
import { codeStatus } from "./status.ts";
import { why } from "./why.ts";

export const landing = {
  operations: [land, landAll, landEach, codeStatus, gate, why],
} satisfies Feature;
