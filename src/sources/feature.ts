import type { Feature } from "../store/workspace/feature.ts";
import { addSource, removeSource } from "./add.ts";
import { listSources, preflightSources, pullSources } from "./operations.ts";
import { lastObservedView } from "./view.ts";
import { watchSources } from "./watch.ts";

export const sources = {
  views: [lastObservedView],
  operations: [addSource, removeSource, listSources, preflightSources, pullSources, watchSources],
} satisfies Feature;
