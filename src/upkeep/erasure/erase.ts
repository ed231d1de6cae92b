import * as z from "zod";
import { limits } from "../../base/limits.ts";
import { contentRef, hashOf } from "../../store/ledger/content.ts";
import { act } from "../../store/workspace/action.ts";
import { messageInput } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { contentErased } from "./events.ts";
import { erasurePlan, planErasure, wanted } from "./plan.ts";

export const previewErasure = defineOperation({
  name: "erase.preview",
  summary: "Say what an erasure would remove, and what else shares or copies it",
  // A person's, and so sent as a POST: the text to look for does not belong in a URL.
  access: "person",
  input: wanted,
  output: erasurePlan,
  run: planErasure,
});

export const erase = defineOperation({
  name: "erase",
  summary: "Remove content for good; its events and their hashes stay",
  access: "person",
  input: wanted.extend({ message: messageInput.optional().describe("Why") }),
  output: erasurePlan.extend({ erasureId: z.string(), hashes: z.array(z.string()) }),
  async run(call, { message, ...input }) {
    let plan: z.output<typeof erasurePlan> = { erased: [], sharedWith: [], copiedIn: [], left: [] };
    const { id, payload } = await act(call, async (action) => {
      plan = await planErasure(call, input);
      // A quote or copy that lands meanwhile must be in the plan too.
      const named = input.id?.includes(":") ? undefined : input.id;
      if (named) action.guard(lookUp(call.workspace.db, named).subject);
      action.guard(...plan.sharedWith.map(({ subject }) => subject));
      const reason = message ? action.text(message) : undefined;
      const payload = { hashes: plan.erased.map(hashOf), reason };
      return action.record(contentErased, action.newSubject(), payload);
    });
    if (!payload.hashes.every(call.workspace.ledger.isErased)) {
      call.report(
        "The erasure takes no effect until your key is enrolled: see `countersign trust`.",
      );
    }
    return { erasureId: id, hashes: payload.hashes, ...plan };
  },
});

export const contentState = defineOperation({
  name: "content.state",
  summary: "Say whether content is present, removed, missing or corrupt",
  access: "read",
  input: z.object({ refs: z.array(contentRef).max(limits.pageItems) }),
  output: z.object({
    content: z.array(
      z.object({
        ref: contentRef,
        state: z.enum(["present", "removed", "missing", "corrupt"]),
        onDisk: z.boolean().describe("Removed content stays there until `compact`"),
      }),
    ),
  }),
  async run({ workspace: { ledger } }, { refs }) {
    const content = refs.map(async (ref) => {
      const read = await ledger.content(ref);
      const onDisk = read.state === "removed" ? read.onDisk : read.state !== "missing";
      return { ref, state: read.state, onDisk };
    });
    return { content: await Promise.all(content) };
  },
});
