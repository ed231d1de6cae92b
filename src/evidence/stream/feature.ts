import type { Feature } from "../../store/workspace/feature.ts";
import { event } from "./event.ts";
import { log } from "./log.ts";
import { search } from "./search.ts";
import { show } from "./show.ts";

export const stream = { operations: [log, event, show, search] } satisfies Feature;
