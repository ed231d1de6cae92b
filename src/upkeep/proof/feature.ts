import type { Feature } from "../../store/workspace/feature.ts";
import { checkpoint } from "./checkpoint.ts";
import { receipt } from "./receipt.ts";

export const proof = { operations: [checkpoint, receipt] } satisfies Feature;
