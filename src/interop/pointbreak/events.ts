import * as z from "zod";
import { contentRef, textRef } from "../../store/ledger/content.ts";
import { eventId } from "../../store/ledger/event.ts";
import { defineEvent } from "../../store/workspace/feature.ts";

/** One of Pointbreak's records as it was, so that nothing is lost and its signature can be checked. */
export const recordKept = defineEvent({
  type: "pointbreak.kept",
  payload: z.object({
    record: textRef,
    /** Its long text, where Pointbreak kept that in a file and no review holds it. */
    text: textRef.optional(),
    /** Its type's code, unless that is unknown. */
    code: z.string().optional(),
    /** The key whose signature on it verified. Whose key that is, nothing here says. */
    signer: z.string().optional(),
    /** The event of a review that stands for it. */
    became: eventId.optional(),
    /** That event's texts: erasing one takes this copy too. */
    madeFrom: z.array(contentRef),
  }),
  noun: () => "original",
  async headline({ payload: { code = "record", signer } }) {
    return `Pointbreak ${code}, ${signer ? `signed there by ${signer}` : "with no verified signature"}`;
  },
  async searchText({ payload }, { ledger }) {
    if (payload.became) return "";
    return [await ledger.text(payload.record), await ledger.text(payload.text)].join("\n");
  },
});
