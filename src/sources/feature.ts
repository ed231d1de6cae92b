import type { Feature } from "../store/workspace/feature.ts";
import { lastObservedView } from "./documents.ts";
import {
  addSource,
  listSources,
  preflightSources,
  pullSources,
  removeSource,
} from "./operations.ts";
import { watchSources } from "./watch.ts";

export const sources = {
  views: [lastObservedView],
  operations: [addSource, removeSource, listSources, preflightSources, pullSources, watchSources],
} satisfies Feature;
