import type { Feature } from "../../store/workspace/feature.ts";
import { activate } from "./activation.ts";
import { brief } from "./brief.ts";
import { documentsIndexer } from "./documents.ts";
import { agentActivated, changeRouted, contextGiven, responseCaptured } from "./events.ts";
import { judgmentsIndexer } from "./judgments.ts";
import { giveContext, previewContext, recallContext } from "./packages.ts";
import { recordsIndexer } from "./records.ts";
import { respond } from "./response.ts";
import { routeChange } from "./routed.ts";

export const context = {
  events: [changeRouted, contextGiven, agentActivated, responseCaptured],
  views: [],
  kinds: [],
  indexers: [recordsIndexer, judgmentsIndexer, documentsIndexer],
  operations: [giveContext, previewContext, recallContext, activate, respond, routeChange, brief],
} satisfies Feature;
