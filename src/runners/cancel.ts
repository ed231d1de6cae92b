import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { act } from "../store/workspace/action.ts";
import { requirePerson } from "../store/workspace/actor.ts";
import { idInput } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import { endOf, recordEnd } from "./end.ts";
import { cancelled } from "./hold.ts";
import { isHeld, LEASE_MS } from "./lease.ts";
import { findRun, runSummary, summarise } from "./runs.ts";

const POLL_MS = 50;

export const cancelRun = defineOperation({
  name: "run.cancel",
  summary: "Stop a run, whichever process holds it; one that is over stays as it ended",
  access: "write",
  role: "reviewer",
  input: z.object({ run: idInput }),
  output: runSummary,
  async run(call, input) {
    const { workspace, actor } = call;
    const started = findRun(workspace, input.run);
    if (actor !== started.actor) requirePerson(call, "cancel another's run");
    const before = await summarise(workspace, started);
    if (before.status === "crashed") return before;
    await act(call, async (action) => {
      action.guard(started.subject);
      const earlier = endOf(workspace, started.subject);
      return earlier ?? recordEnd(action, started, { error: cancelled() });
    });
    // The holder sees the end, stops its runner, and only then lets go.
    const deadline = performance.now() + LEASE_MS;
    while ((await isHeld(workspace, started.payload.lease)) && performance.now() < deadline) {
      await sleep(POLL_MS);
    }
    return summarise(workspace, started);
  },
});
