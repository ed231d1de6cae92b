import type { Feature } from "../../store/workspace/feature.ts";
import { recordKept } from "./events.ts";
import { importFolder } from "./import.ts";

export const pointbreak = {
  events: [recordKept],
  operations: [importFolder],
} satisfies Feature;
