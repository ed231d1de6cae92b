import type { Feature } from "../store/workspace/feature.ts";
import { enrollKey, initKey, listKeys, useSshKey } from "./key-operations.ts";
import {
  enrollPasskey,
  listPasskeys,
  registerPasskey,
  requirePasskey,
} from "./passkeys/operations.ts";
import { changeTrust, showTrust } from "./trust-operations.ts";

export const trust = {
  operations: [
    initKey,
    listKeys,
    enrollKey,
    useSshKey,
    showTrust,
    changeTrust,
    listPasskeys,
    registerPasskey,
    enrollPasskey,
    requirePasskey,
  ],
} satisfies Feature;
