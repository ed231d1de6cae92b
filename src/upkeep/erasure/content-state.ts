import * as z from "zod";
import { limits } from "../../base/limits.ts";
import { contentRef } from "../../store/ledger/content.ts";
import { defineOperation } from "../../store/workspace/operation.ts";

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
