import * as z from "zod";
import { eventSet } from "../../store/views/events.ts";
import { indexViews } from "../../store/workspace/memory-index.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { staleSubjects } from "../../store/workspace/watcher.ts";

export const rebuild = defineOperation({
  name: "rebuild",
  summary: "Fold the views again from the ledger, and replace the old ones",
  access: "write",
  role: "reviewer",
  maintainsViews: true,
  input: z.object({}),
  output: z.object({ viewHash: z.string(), eventCount: z.int(), eventSetHash: z.string() }),
  async run({ workspace }) {
    const declared = await (await workspace.catalogue()).views();
    return workspace.views.replace(async (views) => {
      const fresh = { ...workspace, db: views.latest, views };
      const db = await fresh.db.refresh(...declared, ...(await indexViews(fresh)));
      // Or the next inbox would have to look at every cited file again.
      await staleSubjects(fresh);
      return { viewHash: await views.hash(declared), ...eventSet(await db.refresh()) };
    });
  },
});
