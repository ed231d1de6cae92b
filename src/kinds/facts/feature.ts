import type { Feature } from "../../store/workspace/feature.ts";
import { acceptFact, compareFact, listFacts, markAlways, retireFact } from "./facts.ts";
import { factsIndexer } from "./indexer.ts";
import { remember } from "./remember.ts";
import { watchedView } from "./watched-view.ts";

export const memory = {
  events: [],
  views: [watchedView],
  kinds: [],
  indexers: [factsIndexer],
  operations: [remember, listFacts, compareFact, acceptFact, markAlways, retireFact],
} satisfies Feature;
