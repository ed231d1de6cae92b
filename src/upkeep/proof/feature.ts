import type { Feature } from "../../store/workspace/feature.ts";
import { checkpoint } from "./checkpoint.ts";
import { receipt } from "./receipt.ts";

export const proof = {
  events: [],
  views: [],
  kinds: [],
  operations: [checkpoint, receipt],
} satisfies Feature;
