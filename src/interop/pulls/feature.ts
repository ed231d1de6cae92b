import type { Feature } from "../../store/workspace/feature.ts";
import { openPull } from "./open.ts";
import { previewReview, publishReview } from "./publish.ts";

export const pulls = {
  operations: [openPull, previewReview, publishReview],
} satisfies Feature;
