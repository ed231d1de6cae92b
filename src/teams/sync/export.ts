import { resolve } from "node:path";
import * as z from "zod";
import { newerFormat } from "../../base/formats.ts";
import { ID_PATTERN, shortId } from "../../base/ids.ts";
import { stringsIn } from "../../base/json.ts";
import { inPages } from "../../base/pages.ts";
import { type ContentRef, hashOf } from "../../store/ledger/content.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import { reach } from "../../store/ledger/reach.ts";
import { erasure } from "../../store/views/erased.ts";
import { eventById, selectEvents } from "../../store/views/events.ts";
import { setAsideIn } from "../../store/views/fit.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { requireNoSecrets } from "../../trust/secrets/guard.ts";
import { openFolder, refuseFileError } from "./folder.ts";
import { storeReplica } from "./receive.ts";
import type { Origin } from "./replica.ts";
import { send, tally } from "./transfer.ts";

export const exportBundle = defineOperation({
  name: "export",
  summary: "Write the ledger, or chosen subjects, to a folder",
  access: "write",
  local: true,
  input: z.object({
    folder: z.string().min(1),
    subjects: z.array(idInput).default([]).describe("Only these, with the events that they cite"),
  }),
  output: tally.extend({ folder: z.string() }),
  async run(call, { folder: given, subjects }) {
    const { workspace } = call;
    const events = subjects.length > 0 ? await eventsAbout(workspace, subjects) : undefined;
    await requireNoSecrets(workspace, "The export", events ? { events } : "store");
    const folder = resolve(call.cwd, given);
    const from = await inOrder(workspace, events);
    const sent = await openFolder(call, folder, "write")
      .then((to) => send(call, { from, to, isExport: true }))
      .catch(refuseFileError);
    return { folder, ...sent };
  },
});

/** Erasures, then by time and id, so that replicas with the same events export the same bytes. */
async function inOrder(workspace: Workspace, only?: readonly LedgerEvent[]): Promise<Origin> {
  const store = storeReplica(workspace, "this store");
  const db = await workspace.db.refresh();
  const { haltedAt } = workspace.views;
  if (haltedAt && !only)
    throw newerFormat(
      "event",
      haltedAt.format ?? 0,
      `Event ${shortId(haltedAt.id)} of ${store.name}`,
    );

  const [erasures, others]: [number[], number[]] = [[], []];
  const rows = db.iterate<{ position: number; type: string }>(
    `SELECT position, type FROM events ${only ? "WHERE id IN (SELECT value FROM json_each(?))" : ""}
     ORDER BY julianday(occurred_at), id`,
    ...(only ? [JSON.stringify(only.map(({ id }) => id))] : []),
  );
  for (const { position, type } of rows) (type === erasure.type ? erasures : others).push(position);
  const setAside = only ? [] : setAsideIn(db).map(({ id }) => id);

  function* pagesOfIds(): Generator<string[]> {
    const sql = "SELECT events.id FROM json_each(?) CROSS JOIN events ON position = value";
    for (const some of [...inPages(erasures), ...inPages(others)])
      yield db.all<{ id: string }>(sql, JSON.stringify(some)).map(({ id }) => id);
    yield* inPages(setAside);
  }

  return {
    ...store,
    givesErasuresFirst: true,
    async *read() {
      const total = erasures.length + others.length;
      for (const ids of pagesOfIds()) {
        const found = new Map((await store.find(ids)).map((copy) => [copy.id, copy]));
        // One that cannot be looked up is then listed as a problem.
        yield { copies: ids.map((id) => found.get(id) ?? { id, text: "" }), total };
      }
    },
  };
}

/** The subjects' events, all that those name by id, and the erasures of any of their content. */
async function eventsAbout(
  { db, ledger }: Workspace,
  subjects: readonly string[],
): Promise<LedgerEvent[]> {
  const own = subjects.flatMap((id) =>
    selectEvents(db, "WHERE subject = ? ORDER BY position", lookUp(db, id).subject),
  );
  const events = new Map<string, LedgerEvent>(own.map((event) => [event.id, event]));
  const add = (id: string) => {
    const event = ID_PATTERN.test(id) && !events.has(id) && eventById(db, id);
    if (event) events.set(id, event);
  };
  const seen = new Set<ContentRef>();
  for (const { payload } of events.values()) {
    for (const [, text] of stringsIn(payload)) add(text);
    for await (const { ref } of reach(ledger, payload, seen)) {
      const sql = "SELECT erasure FROM erased WHERE hash = ?";
      for (const { erasure } of db.all<{ erasure: string }>(sql, hashOf(ref))) add(erasure);
    }
  }
  return [...events.values()];
}
