import type { Feature } from "../../store/workspace/feature.ts";
import { check } from "./check.ts";
import { files } from "./files.ts";
import { codeKind } from "./kind.ts";
import { propose } from "./propose.ts";
import { applySuggestion } from "./suggestion.ts";

export const code = {
  events: [],
  views: [],
  kinds: [codeKind],
  operations: [propose, files, check, applySuggestion],
} satisfies Feature;
