import type { Feature } from "../../store/workspace/feature.ts";
import { pullFetched, reviewPublished } from "./events.ts";
import { openPull } from "./open.ts";
import { previewReview, publishReview } from "./publish.ts";

export const pulls = {
  events: [pullFetched, reviewPublished],
  operations: [openPull, previewReview, publishReview],
} satisfies Feature;
