import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { releaseClosedDatabases } from "../../base/sqlite/release.ts";
import { coreViews } from "../../review/proposals-view.ts";
import { openWorkspace } from "../../store/workspace/open.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { findPlace } from "../../store/workspace/place.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { trustAt } from "../../trust/source.ts";
import { openTrace } from "./files.ts";
import { outcomeOf, traceOutcome } from "./outcome.ts";
import { startRun } from "./run.ts";

const traceInput = z.object({
  manifest: z.string().min(1),
  root: z.string().optional().describe("The folder that the manifest's paths start from"),
  store: z.string().min(1).optional().describe("An empty store to run in, and keep"),
});

export const trace = defineOperation({
  name: "trace.run",
  summary: "Replay a State System trace manifest in a store of its own",
  access: "read",
  local: true,
  input: traceInput,
  output: traceOutcome,
  run: ({ cwd, workspace }, input) => runTrace(cwd, input, workspace.catalogue),
});

/** It needs none of the caller's store, so a door can call it without opening one. */
export async function runTrace(
  cwd: string,
  { manifest, root, store }: z.output<typeof traceInput>,
  catalogue: Workspace["catalogue"],
) {
  const opened = await openTrace(cwd, manifest, root);
  const runIn = async (folder: string) => {
    const place = { store: folder, root: cwd };
    const workspace = await openWorkspace(place, { catalogue, coreViews, ...trustAt(place) });
    try {
      if ((await workspace.ledger.log.head()) > 0) refuseStore(`${folder} already holds events.`);
      return await outcomeOf(startRun(opened, workspace));
    } finally {
      await workspace.close();
    }
  };
  const kept = store && (await keptStore(cwd, store));
  const scratch = await mkdtemp(join(tmpdir(), "countersign-trace-"));
  try {
    // A trace that fails does so here, and leaves the named store empty for the next try.
    const outcome = await runIn(scratch);
    return kept ? await runIn(kept) : outcome;
  } finally {
    await releaseClosedDatabases();
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function keptStore(cwd: string, given: string): Promise<string> {
  const [named, own] = await Promise.all([findPlace(cwd, given), findPlace(cwd, "")]);
  if (named.store === own.store) refuseStore(`${own.store} is this project's own ledger.`);
  return named.store;
}

function refuseStore(reason: string): never {
  return fail(
    "INVALID_INPUT",
    `A trace runs only in an empty store of its own, and ${reason}`,
    "Give --store a new folder, or leave it out.",
  );
}
