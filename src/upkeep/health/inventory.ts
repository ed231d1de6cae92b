import { statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { type ContentRef, contentRef, isTreeRef, refsIn } from "../../store/ledger/content.ts";
import { reach } from "../../store/ledger/reach.ts";
import type { View } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

const LARGEST = 10;

const diskUse = z.object({ ledger: z.int(), views: z.int(), other: z.int() });

export const inventory = z.object({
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

export async function takeInventory(workspace: Workspace): Promise<Inventory> {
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
