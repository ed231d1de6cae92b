import type { Feature } from "../../store/workspace/feature.ts";
import { credentialFilesView } from "./credentials.ts";
import { listSecrets, overrideSecret } from "./operations.ts";
import { scansView } from "./scanner.ts";

export const secrets = {
  views: [scansView, credentialFilesView],
  operations: [listSecrets, overrideSecret],
} satisfies Feature;
