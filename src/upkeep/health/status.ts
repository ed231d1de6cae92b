import { statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { hasCode } from "../../base/errors.ts";
import { formats } from "../../base/formats.ts";
import { countWaiting } from "../../review/inbox.ts";
import { proposalsView } from "../../review/proposals-view.ts";
import { inspecting } from "../../store/engines/sqlite/inspect.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { type ContentRef, contentRef, isTreeRef, refsIn } from "../../store/ledger/content.ts";
import { reach } from "../../store/ledger/reach.ts";
import { countOf, eventSet } from "../../store/views/events.ts";
import type { View } from "../../store/views/view.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { withoutPassword } from "../../store/workspace/place.ts";
import { draftRevisions } from "../../store/workspace/watcher.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { refusedFiles } from "./quarantine.ts";

const LARGEST = 10;

const diskUse = z.object({ ledger: z.int(), views: z.int(), other: z.int() });

const inventory = z.object({
  bytes: diskUse,
  types: z
    .array(z.object({ type: z.string(), events: z.int(), contentBytes: z.int() }))
    .describe("Shared content counts for the first event that names it"),
  largest: z.array(
    z.object({
      ref: contentRef,
      bytes: z.int(),
      eventId: z.string(),
      type: z.string(),
      name: z.string().describe("Its path if it is a captured file, else its field"),
    }),
  ),
});
type Inventory = z.output<typeof inventory>;

/** Bytes in the store's folder. A database counts with its write-ahead log. */
async function diskUseOf(store: string): Promise<z.output<typeof diskUse>> {
  const use = { ledger: 0, views: 0, other: 0 };
  for (const name of await readdir(store, { recursive: true })) {
    const stats = statSync(join(store, name), { throwIfNoEntry: false });
    const part = /^(ledger|views)\.sqlite(-wal|-shm)?$/.exec(name)?.[1];
    if (stats?.isFile()) use[part === "ledger" || part === "views" ? part : "other"] += stats.size;
  }
  return use;
}

async function takeInventory(workspace: Workspace): Promise<Inventory> {
  const bytes = await diskUseOf(workspace.place.store);
  const db = await workspace.db.including(sizesView(workspace));
  return {
    bytes,
    types: db.all("SELECT type, events, bytes AS contentBytes FROM type_sizes ORDER BY 3 DESC, 1"),
    largest: db.all(
      `SELECT ref, bytes, id AS eventId, type, name FROM content_sizes JOIN events USING (position)
       ORDER BY bytes DESC LIMIT ?`,
      LARGEST,
    ),
  };
}

/** It reads all content once, which is why `status` waits for it only when asked to. */
function sizesView({ db }: Workspace): View {
  return {
    name: "sizes",
    version: 1,
    readsContent: true,
    tables: {
      content_sizes: `
        CREATE TABLE content_sizes (ref TEXT PRIMARY KEY, bytes INTEGER, position INTEGER, name TEXT) WITHOUT ROWID;
        CREATE INDEX content_by_size ON content_sizes (bytes)`,
      type_sizes: "CREATE TABLE type_sizes (type TEXT PRIMARY KEY, events INTEGER, bytes INTEGER)",
    },
    async fold(events, ledger) {
      const sizes = new Map<ContentRef, [bytes: number, position: number, name: string]>();
      const has = (ref: ContentRef) =>
        sizes.has(ref) || !!db.get("SELECT 1 FROM content_sizes WHERE ref = ?", ref);
      const totals: [type: string, bytes: number][] = [];
      for (const { position, type, payload } of events) {
        const paths = new Map<ContentRef, string>();
        let total = 0;
        for await (const { field, ref, content } of reach(ledger, payload, { has, add() {} })) {
          if (content.state !== "present") continue;
          if (isTreeRef(ref)) notePaths(content.bytes, paths);
          sizes.set(ref, [content.bytes.length, position, paths.get(ref) ?? field]);
          total += content.bytes.length;
        }
        totals.push([type, total]);
      }
      return (db) => {
        for (const [ref, row] of sizes) {
          db.run("INSERT INTO content_sizes VALUES (?, ?, ?, ?)", ref, ...row);
        }
        for (const total of totals) {
          const upsert = "ON CONFLICT DO UPDATE SET events = events + 1, bytes = bytes + ?2";
          db.run(`INSERT INTO type_sizes VALUES (?1, 1, ?2) ${upsert}`, ...total);
        }
      };
    },
  };
}

function notePaths(node: Buffer, paths: Map<ContentRef, string>): void {
  JSON.parse(node.toString(), (_, value: unknown) => {
    if (value instanceof Object && "path" in value && typeof value.path === "string") {
      for (const { ref } of refsIn(value)) paths.set(ref, value.path);
    }
    return value;
  });
}

export const status = defineOperation({
  name: "status",
  summary: "Say where the store is and what it holds",
  access: "read",
  input: z.object({
    inventory: z
      .boolean()
      .default(false)
      .describe("Also measure the files and all content, which reads it once"),
  }),
  output: z.object({
    store: z.string(),
    engine: z.string().nullable().describe("Where the ledger is, unless it is in that folder"),
    actor: z.string(),
    eventCount: z.int(),
    eventSetHash: z.string().describe("Equal for equal sets of events, in any order"),
    proposalCount: z.int(),
    waiting: z.int(),
    quarantined: z.int(),
    haltedAt: z.int().nullable().describe("The position of an event too new to be read here"),
    newerFormat: z.boolean().describe("A newer program upgraded the ledger; writes are refused"),
    inventory: inventory.nullable(),
  }),
  async run({ workspace, actor }, input) {
    const { place, views } = workspace;
    const { db, isReadable } = await foldedViews(workspace);
    const version = place.engine
      ? undefined
      : await inspecting(ledgerFile(place.store), (ledger) => ledger.version());
    return {
      store: place.store,
      engine: place.engine ? withoutPassword(place.engine) : null,
      actor,
      ...eventSet(db),
      proposalCount: countOf(db, "proposals"),
      waiting: countWaiting(db, isReadable ? await draftRevisions(workspace) : []),
      haltedAt: views.haltedAt?.position ?? null,
      quarantined:
        countOf(db, "set_aside") + (views.haltedAt ? 1 : 0) + (await refusedFiles(place)).length,
      newerFormat: !isReadable || (version ?? 0) > formats.sqlite.current,
      inventory: input.inventory && isReadable ? await takeInventory(workspace) : null,
    };
  },
});

/** Where a newer ledger's tables cannot be read at all, the views still say what was last seen. */
async function foldedViews({ db, views }: Workspace) {
  try {
    return { db: await db.including(), isReadable: true };
  } catch (error) {
    if (!hasCode(error, "NEWER_FORMAT")) throw error;
    return { db: await views.asLastFolded(proposalsView), isReadable: false };
  }
}
