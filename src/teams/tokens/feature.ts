import type { Feature } from "../../store/workspace/feature.ts";
import { createToken, listTokens, revokeToken } from "./tokens.ts";

export const team = { operations: [createToken, listTokens, revokeToken] } satisfies Feature;
