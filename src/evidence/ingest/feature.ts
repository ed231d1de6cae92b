import type { Feature } from "../../store/workspace/feature.ts";
import { ingestStream } from "./ingest.ts";
import { sourceObserved } from "./observation.ts";
import { sourceEventsView } from "./view.ts";

export const ingest = {
  events: [sourceObserved],
  views: [sourceEventsView],
  operations: [ingestStream],
} satisfies Feature;
