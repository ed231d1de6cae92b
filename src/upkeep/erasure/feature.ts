import type { Feature } from "../../store/workspace/feature.ts";
import { compact } from "./compact.ts";
import { contentState } from "./content-state.ts";
import { contentErased, erase, previewErasure } from "./erase.ts";

export const erasure = {
  events: [contentErased],
  operations: [previewErasure, erase, compact, contentState],
} satisfies Feature;
