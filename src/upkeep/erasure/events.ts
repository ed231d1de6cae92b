import { textRef } from "../../store/ledger/content.ts";
import { erasure } from "../../store/views/erased.ts";
import { defineEvent } from "../../store/workspace/feature.ts";

export const contentErased = defineEvent({
  type: erasure.type,
  // Bare hashes, not refs: an erasure does not hold what it removes.
  payload: erasure.payload.extend({ reason: textRef.optional() }),
  noun: () => "erasure",
  tags: () => [erasure.type],
  needsAuthority: () => true,
  async headline({ payload }, { ledger }) {
    return (await ledger.text(payload.reason)) ?? "Erased content";
  },
});
