import type { Feature } from "../../store/workspace/feature.ts";
import { compact } from "./compact.ts";
import { contentErased, contentState, erase, previewErasure } from "./erase.ts";

export const erasure = {
  events: [contentErased],
  operations: [previewErasure, erase, compact, contentState],
} satisfies Feature;
