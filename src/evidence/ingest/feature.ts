import type { Feature } from "../../store/workspace/feature.ts";
import { ingestStream } from "./ingest.ts";
import { sourceEventsView } from "./view.ts";

export const ingest = {
  views: [sourceEventsView],
  operations: [ingestStream],
} satisfies Feature;
