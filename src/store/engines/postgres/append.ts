import { randomUUID } from "node:crypto";
import { formats } from "../../../base/formats.ts";
import { sharedCommits } from "../../log/batcher.ts";
import type { Appended, Batch, Content, Entry } from "../../log/port.ts";
import { refusals } from "../../log/refusals.ts";
import { packContent } from "../packing.ts";
import type { Database } from "./database.ts";
import { entryPacker, hashOfTag } from "./rows.ts";

type Outcome = keyof typeof refusals | { positions: number[]; created: boolean[] };

/** Writers that wait in one process share one statement, and so one commit. */
export function appender(db: Database) {
  const commits = sharedCommits((batches) => commit(db, batches));

  async function append(batch: Batch): Promise<Appended[]> {
    const entries = distinct(batch.entries);
    const outcome = await commits.submit({ ...batch, entries });
    if (typeof outcome === "string") throw refusals[outcome](batch.lease?.name ?? "");
    const indexes = new Map(entries.map(({ id }, index) => [id, index]));
    const answered = new Set<string>();
    return batch.entries.map(({ id }) => {
      const index = indexes.get(id) ?? 0;
      const created = !answered.has(id) && outcome.created[index] === true;
      answered.add(id);
      return { position: outcome.positions[index] ?? 0, created };
    });
  }

  return {
    append,
    async putContent(contents: readonly Content[]): Promise<void> {
      await Promise.all(contents.map((content) => append({ entries: [], contents: [content] })));
    },
    idle: () => commits.idle(),
  };
}

/** Content travels as one binary value beside the JSON, which gives each part's place in it. */
async function commit(db: Database, batches: Batch[]): Promise<Outcome[]> {
  const parts: Uint8Array[] = [];
  let end = 0;
  const place = ({ hash, bytes }: Content) => {
    const { data, shortened } = packContent(bytes);
    parts.push(data);
    end += data.length;
    return { hash, shortened, offset: end - data.length, length: data.length };
  };
  const { pack, templates } = entryPacker();
  const sent = batches.map(
    ({ entries, contents = [], guard, keepConflicts = false, ...batch }) => ({
      ...batch,
      // Stored with each entry, so that the statement knows its own work when it is sent again.
      token: randomUUID(),
      keepConflicts,
      reusesKey: new Set(entries.map(({ key }) => key)).size < entries.length,
      guard: guard && { ...guard, tags: guard.tags.map(hashOfTag) },
      entries: entries.map((entry) => ({
        ...entry,
        ...pack(entry),
        tags: entry.tags.map(hashOfTag),
      })),
      contents: contents.map(place),
    }),
  );
  const [row] = await db.write<{ outcomes: Outcome[] }>(
    "SELECT countersign.append($1, $2, $3, $4) AS outcomes",
    [formats.postgres.current, JSON.stringify(sent), templates(), Buffer.concat(parts)],
  );
  return row?.outcomes ?? [];
}

/** The first copy of each entry, with the signatures of all copies that are like it. */
function distinct(entries: readonly Entry[]): Entry[] {
  const byId = new Map<string, Entry>();
  for (const entry of entries) {
    const first = byId.get(entry.id) ?? entry;
    if (entry.body !== first.body) continue;
    const signatures = [...new Set([...first.signatures, ...entry.signatures])];
    byId.set(entry.id, { ...first, signatures });
  }
  return [...byId.values()];
}
