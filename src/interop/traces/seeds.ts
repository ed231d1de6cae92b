import type * as z from "zod";
import { agentActivated } from "../../agents/context/events.ts";
import { recordPackage } from "../../agents/context/packages.ts";
import { recordChange } from "../../agents/context/routed.ts";
import { activation, contextPackage, recentChange } from "../../agents/context/schema.ts";
import { recordOnce } from "../../agents/context/stored.ts";
import { sourceEvent } from "../../evidence/ingest/schema.ts";
import { ingestEvents } from "../../evidence/ingest/store.ts";
import { keepPacket } from "../../kinds/records/commit/packets.ts";
import { seedCommit } from "../../kinds/records/commit/results.ts";
import { keepJson, saveAsIs } from "../../kinds/records/save.ts";
import { memoryEntry } from "../../kinds/records/schema/memory.ts";
import { commitResult } from "../../kinds/records/schema/output.ts";
import { reviewPacket } from "../../kinds/records/schema/packet.ts";
import { stateRecord } from "../../kinds/records/schema/record.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { seedCollection } from "./manifest.ts";
import type { Run } from "./run.ts";

type Seeder = (run: Run, path: string) => Promise<unknown>;

function seeder<Value>(
  schema: z.ZodType<Value>,
  store: (action: Action, value: Value) => Promise<LedgerEvent> | LedgerEvent,
): Seeder {
  return async (run, path) => {
    const value = await run.read(path, schema);
    return run.write(async (action) => store(action, value));
  };
}

const seeders: Record<z.output<typeof seedCollection>, Seeder> = {
  state: seeder(stateRecord, (action, value) => saveAsIs(action, "record", value)),
  memory: seeder(memoryEntry, (action, value) => saveAsIs(action, "memory", value)),
  "source-event": async ({ workspace, read }, path) =>
    ingestEvents(workspace, [await read(path, sourceEvent)]),
  "review-packet": seeder(reviewPacket, keepPacket),
  commit: seeder(commitResult, seedCommit),
  recent: seeder(recentChange, recordChange),
  package: seeder(contextPackage, (action, value) =>
    recordPackage(action, { package: value, madeFrom: [] }),
  ),
  "agent-activation": seeder(activation, (action, value) =>
    recordOnce(action, agentActivated, value.id, { record: keepJson(action, value), madeFrom: [] }),
  ),
};

export async function storeSeeds(run: Run): Promise<void> {
  for (const name of seedCollection.options) {
    for (const { collection, path } of run.manifest.seed_records) {
      if (collection === name) await seeders[name](run, path);
    }
  }
}
