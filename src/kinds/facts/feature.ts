import type { Feature } from "../../store/workspace/feature.ts";
import { acceptFact, compareFact, listFacts, retireFact } from "./facts.ts";
import { remember } from "./remember.ts";
import { factWordsView } from "./similar.ts";
import { watchedView } from "./watched-view.ts";

export const memory = {
  events: [],
  views: [watchedView, factWordsView],
  kinds: [],
  operations: [remember, listFacts, compareFact, acceptFact, retireFact],
} satisfies Feature;
