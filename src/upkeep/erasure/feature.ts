import type { Feature } from "../../store/workspace/feature.ts";
import { compact } from "./compact.ts";
import { contentState, erase, previewErasure } from "./erase.ts";
import { mentionsView } from "./mentions-view.ts";

export const erasure = {
  views: [mentionsView],
  operations: [previewErasure, erase, compact, contentState],
} satisfies Feature;
