import { type ContentRef, contentRef, isTreeRef, refsIn } from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import type { Database, View } from "../../store/views/view.ts";
import { asCredentialFile } from "./credential-files.ts";
import { type Match, scanBytes } from "./scan.ts";

/** Shorter text is scanned again sooner than it is looked up. */
const REMEMBERED_FROM_BYTES = 1024;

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
export function scannerOver(db: Database, ledger: Ledger) {
  const unsaved = new Map<ContentRef, Hit[]>();

  async function inContent(ref: ContentRef): Promise<Hit[]> {
    const saved = db.get<{ hits: string }>("SELECT hits FROM secret_scans WHERE ref = ?", ref);
    const known: Hit[] | undefined = saved ? JSON.parse(saved.hits) : unsaved.get(ref);
    if (known) return known;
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
      const ref = refsIn(value)[0]?.ref;
      return ref ? (await inContent(ref)).map((hit) => ({ ...hit, field })) : [];
    }
    if (!(value instanceof Object)) return [];
    const hits = await asWholeFile(value);
    for (const [key, item] of Object.entries(value)) {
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
