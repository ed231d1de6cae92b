import { memoize } from "../../base/memoize.ts";
import { inPages } from "../../base/pages.ts";
import { type ContentRef, contentRef, isTreeRef, refsOf } from "../../store/ledger/content.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { erasure } from "../../store/views/erased.ts";
import { countOf, selectEvents } from "../../store/views/events.ts";
import type { Database, View } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { asCredentialFile } from "./credentials.ts";
import { type Match, scanBytes } from "./scan.ts";

/** For shorter text, scanning again is quicker than a lookup. */
const REMEMBERED_FROM_BYTES = 1024;
/** Lookups that start together share a query. Few, since each may be a large file. */
const EVENTS_AT_ONCE = 16;

/** The offset of a finding that is a whole file. */
export const WHOLE_FILE = -1;

/** A match, with the content that holds it and what an event calls that content. */
export interface Hit extends Match, Spot {
  content: ContentRef;
}

interface Spot {
  field: string;
  path: string | null;
  side: "before" | "after" | null;
}

/** What each content holds, filled by whoever scans it first. A tree holds all that is below it. */
export const scansView: View = {
  name: "secret_scans",
  version: 2,
  types: [],
  readsContent: true,
  tables: {
    secret_scans: "CREATE TABLE secret_scans (ref TEXT PRIMARY KEY, hits TEXT) WITHOUT ROWID",
  },
  fold: () => () => {},
};

/** Reads each content once. `save` runs under the views' write lock, and keeps what was unsaved. */
function scannerOver(db: Database, ledger: Ledger) {
  const unsaved = new Map<ContentRef, Hit[]>();

  const inContent = memoize(String, scan);

  async function scan(ref: ContentRef): Promise<Hit[]> {
    const saved = db.get<{ hits: string }>("SELECT hits FROM secret_scans WHERE ref = ?", ref);
    if (saved) return JSON.parse(saved.hits);
    const bytes = await ledger.findBytes(ref);
    if (!bytes) return [];
    const nowhere = { content: ref, field: "", path: null, side: null };
    const own = (await scanBytes(bytes)).map((match) => ({ ...match, ...nowhere }));
    const below = isTreeRef(ref) ? await inValue(JSON.parse(bytes.toString())) : [];
    const hits = [...own, ...below];
    if (bytes.length >= REMEMBERED_FROM_BYTES || isTreeRef(ref)) unsaved.set(ref, hits);
    return hits;
  }

  /** In a payload or a tree's node. What stands beside a `path` belongs to that file. */
  async function inValue(value: unknown, field = ""): Promise<Hit[]> {
    if (typeof value === "string") {
      const [ref] = refsOf(value);
      return ref ? (await inContent(ref)).map((hit) => ({ ...hit, field })) : [];
    }
    if (!(value instanceof Object)) return [];
    const hits = "path" in value ? await asWholeFile(value) : [];
    for (const [key, item] of Object.entries(value)) {
      if (refsOf(item).length === 0) continue;
      const side = key === "before" || key === "after" ? key : null;
      const found = await inValue(item, Array.isArray(value) ? field : key);
      const path = found.length > 0 && key !== "path" ? await pathIn(value, side) : null;
      for (const hit of found)
        hits.push({ ...hit, path: hit.path ?? path, side: hit.side ?? side });
    }
    return hits;
  }

  async function asWholeFile(file: object): Promise<Hit[]> {
    const { content } = (await asCredentialFile(ledger, file)) ?? {};
    if (!content) return [];
    const match = { rule: "credential-file", offset: WHOLE_FILE, line: 1, fingerprint: content };
    return [{ ...match, content, field: "content", path: await pathIn(file, null), side: "after" }];
  }

  async function pathIn(file: { path?: unknown; oldPath?: unknown }, side: Spot["side"]) {
    const named = (side === "before" && file.oldPath) || file.path;
    if (typeof named !== "string") return null;
    const ref = contentRef.safeParse(named).data;
    const path = ref ? await ledger.text(ref) : named;
    // A finding is printed, so it does without a path that holds a secret itself.
    return (await scanBytes(Buffer.from(path))).length > 0 ? null : path;
  }

  function save(): void {
    for (const [ref, hits] of unsaved) {
      db.run("INSERT OR IGNORE INTO secret_scans VALUES (?, ?)", ref, JSON.stringify(hits));
    }
  }

  return { inContent, inValue, save, hasUnsaved: () => unsaved.size > 0 };
}

export type Scanner = ReturnType<typeof scannerOver>;

/** An event whose content holds something. */
export interface Holder {
  event: Pick<LedgerEvent, "id" | "type" | "subject">;
  hits: Hit[];
}

/** Folded only when the whole store is asked about, so that no write waits for a scan. */
function holdersView({ db }: Workspace): View {
  return {
    name: "secret_holders",
    version: scansView.version,
    readsContent: true,
    tables: {
      secret_holders: "CREATE TABLE secret_holders (position INTEGER PRIMARY KEY, holder TEXT)",
    },
    async fold(events, ledger) {
      const scanner = scannerOver(await db.including(scansView), ledger);
      const holders = await holdersAmong(scanner, events);
      const positions = new Map(events.map(({ id, position }) => [id, position]));
      return (live) => {
        scanner.save();
        for (const holder of holders) {
          const position = positions.get(holder.event.id) ?? null;
          live.run("INSERT INTO secret_holders VALUES (?, ?)", position, JSON.stringify(holder));
        }
      };
    },
  };
}

export async function holdersInStore(workspace: Workspace): Promise<Holder[]> {
  const db = await workspace.db.including(holdersView(workspace));
  const folded = db
    .all<{ holder: string }>("SELECT holder FROM secret_holders ORDER BY position")
    .map(({ holder }): Holder => JSON.parse(holder));
  // No view folds an event that does not count, but its content travels like any other.
  const discounted = selectEvents(db, "WHERE NOT counts");
  return [...folded, ...(await scanning(workspace, (each) => holdersAmong(each, discounted)))];
}

export async function holdersAmong(
  scanner: Scanner,
  events: readonly LedgerEvent[],
): Promise<Holder[]> {
  const holders: Holder[] = [];
  for (const some of inPages(events, EVENTS_AT_ONCE)) {
    const scans = some.map(async ({ id, type, subject, payload }) => ({
      event: { id, type, subject },
      hits: await scanner.inValue(payload),
    }));
    holders.push(...(await Promise.all(scans)).filter(({ hits }) => hits.length > 0));
  }
  return holders;
}

/** Scans outside a fold, so that asking about one subject never waits for the whole store. */
export async function scanning<T>(
  { db, ledger }: Workspace,
  work: (scanner: Scanner) => Promise<T>,
): Promise<T> {
  await db.including(scansView);
  const erasures = () => countOf(db, "events WHERE type = ?", erasure.type);
  const [scanner, erasuresBefore] = [scannerOver(db, ledger), erasures()];
  const result = await work(scanner);
  if (scanner.hasUnsaved()) {
    await db.transaction(() => erasures() === erasuresBefore && scanner.save());
  }
  return result;
}
