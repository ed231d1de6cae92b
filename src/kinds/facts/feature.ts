import type { Feature } from "../../store/workspace/feature.ts";
import { acceptFact, compareFact, markAlways } from "./facts.ts";
import { listFacts } from "./list.ts";
import { remember } from "./remember.ts";
import { exportFacts } from "./rules/export.ts";
import { importFacts } from "./rules/import.ts";
import { factProposalsView } from "./rules/proposals-view.ts";
import { remarksView } from "./rules/remarks-view.ts";
import { listDuplicates, mergeFacts, retireFact, retireFacts } from "./tidy.ts";
import { toldView } from "./told-view.ts";
import { watchedView } from "./watched-view.ts";

export const memory = {
  views: [watchedView, factProposalsView, remarksView, toldView],
  operations: [
    remember,
    listFacts,
    compareFact,
    acceptFact,
    markAlways,
    retireFact,
    retireFacts,
    listDuplicates,
    mergeFacts,
    importFacts,
    exportFacts,
  ],
} satisfies Feature;
