import { join } from "node:path";
import { openJazzLog } from "../../src/store/engines/jazz/log.ts";

export const open = (place) => openJazzLog(place, join(process.env.COUNTERSIGN_HOME, "engines"));
