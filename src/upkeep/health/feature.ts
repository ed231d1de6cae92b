import type { Feature } from "../../store/workspace/feature.ts";
import { backup, restore } from "./backup.ts";
import { doctor } from "./doctor/doctor.ts";
import { listQuarantine } from "./quarantine.ts";
import { rebuild } from "./rebuild.ts";
import { status } from "./status.ts";
import { verify } from "./verify.ts";

export const health = {
  operations: [status, verify, rebuild, doctor, listQuarantine, backup, restore],
} satisfies Feature;
