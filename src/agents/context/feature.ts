import type { Feature } from "../../store/workspace/feature.ts";
import { activate } from "./activation.ts";
import { brief } from "./brief.ts";
import { giveContext, previewContext, recallContext } from "./packages.ts";
import { respond } from "./response.ts";
import { routeChange } from "./routed.ts";

export const context = {
  operations: [giveContext, previewContext, recallContext, activate, respond, routeChange, brief],
} satisfies Feature;
