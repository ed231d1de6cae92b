import type { Feature } from "../../store/workspace/feature.ts";
import { check } from "./check.ts";
import { files, moves } from "./files.ts";
import { propose } from "./propose.ts";
import { proposeStack } from "./propose-stack.ts";
import { markRead, unread } from "./reading.ts";
import { applySuggestion } from "./suggestion.ts";
import { checkoutOf, readBaseFile, unchangedPaths } from "./unchanged.ts";

export const code = {
  operations: [
    propose,
    proposeStack,
    files,
    moves,
    unchangedPaths,
    readBaseFile,
    checkoutOf,
    markRead,
    unread,
    check,
    applySuggestion,
  ],
} satisfies Feature;
