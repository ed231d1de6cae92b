import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { unless } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { ID_PATTERN, shortId } from "../../base/ids.ts";
import { filesIn } from "../../base/paths.ts";
import { setAsideIn, whyUnreadable } from "../../store/views/fit.ts";
import { readSettings, writeSettings } from "../../store/workspace/home.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Place } from "../../store/workspace/place.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";
import { quarantineFolder } from "../erasure/leftovers.ts";

/** `id` is what it was filed under, which need not be an id. `origin` is safe to print. */
const refused = z.object({
  id: z.string(),
  text: z.string(),
  origin: z.string(),
  code: z.string(),
});
export type Refused = z.output<typeof refused>;

const quarantined = z.object({
  id: z.string().nullable(),
  code: z.string(),
  message: z.string().describe("It names the record, and never quotes it"),
  position: z.int().nullable().describe("For a record that has its place in the log"),
  file: z.string().nullable().describe("For one that an import refused"),
});
type Quarantined = z.output<typeof quarantined>;

/** Keeps a record that an import refused. The same text is kept once, however often it comes. */
export async function quarantineRecord({ place }: Workspace, record: Refused): Promise<void> {
  const file = join(quarantineFolder(place), `${sha256(record.text)}.json`);
  if (!existsSync(file)) await writeSettings(file, refused.parse(record), { keepExisting: true });
}

export const listQuarantine = defineOperation({
  name: "quarantine.list",
  summary: "List the records that this program cannot take as events, without showing them",
  access: "read",
  input: z.object({}),
  output: z.object({ records: z.array(quarantined) }),
  run: async ({ workspace }) => ({ records: await inQuarantine(workspace) }),
});

/** `admit` offers a refused record to the store again, by the way that it first came. */
export function defineRetry(admit: (call: Call, record: Refused) => Promise<unknown>) {
  return defineOperation({
    name: "quarantine.retry",
    summary: "Read the quarantined records again, and release those that now pass",
    access: "write",
    maintainsViews: true,
    input: z.object({}),
    output: z.object({ released: z.int(), records: z.array(quarantined) }),
    async run(call) {
      const { ledger, db, views, place } = call.workspace;
      const before = await inQuarantine(call.workspace);
      // Views fold in order, so a record that now passes cannot simply be added at their end.
      if (setAsideIn(await db.refresh()).length > 0) await views.clear();
      for await (const { file, record } of refusedIn(place)) {
        if (!record) continue;
        await unless(["NEWER_FORMAT"], admit(call, record));
        if (ID_PATTERN.test(record.id) && (await ledger.findById(record.id))) await rm(file);
      }
      const records = await inQuarantine(call.workspace);
      return { released: Math.max(0, before.length - records.length), records };
    },
  });
}

async function inQuarantine({ db, views, place }: Workspace): Promise<Quarantined[]> {
  const setAside = setAsideIn(await db.refresh());
  const records = [...setAside, ...(views.haltedAt ? [views.haltedAt] : [])].map(
    (record): Quarantined => ({
      id: record.id,
      ...whyUnreadable(record),
      position: record.position,
      file: null,
    }),
  );
  for await (const { file, record } of refusedIn(place)) {
    const id = record && ID_PATTERN.test(record.id) ? record.id : null;
    const name = id ? `Record ${shortId(id)}` : "A record with no id";
    const message = record ? `${name} from ${record.origin} was refused.` : "The file is damaged.";
    records.push({ id, code: record?.code ?? "EVENT_INVALID", message, position: null, file });
  }
  return records;
}

/** Why a file does not read is left out, since the reason might quote it. */
async function* refusedIn(place: Place) {
  for (const file of await refusedFiles(place)) {
    yield { file, record: await readSettings(file, refused).catch(() => undefined) };
  }
}

export async function refusedFiles(place: Place): Promise<string[]> {
  return (await filesIn(quarantineFolder(place))).filter((file) => file.endsWith(".json"));
}
