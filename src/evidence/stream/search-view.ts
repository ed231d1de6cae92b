import {
  fullTextTable,
  indexed,
  markToken,
  startingTerm,
  termsOf,
  wholeTerm,
} from "../../store/views/full-text.ts";
import type { Database, View } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { searchTextOf, typeOf } from "./wording.ts";

/** A word in more events than this is not also taken as the start of longer ones. */
export const COMMON_WORD_EVENTS = 1_000;

/** `entry` is what it is listed as: its event, or the subject that the event stands for. */
interface Hit {
  position: number;
  kind: string;
  entry: string;
}

/** Only a search waits for this view. */
export function searchView(workspace: Workspace): View {
  return {
    name: "search",
    version: 2,
    readsContent: true,
    tables: {
      search: fullTextTable("search"),
      search_entries: `
        CREATE TABLE search_entries (position INTEGER PRIMARY KEY, kind TEXT, subject TEXT);
        CREATE INDEX search_entries_by_subject ON search_entries (subject) WHERE subject NOTNULL`,
    },
    foldSize: 500,
    async fold(facts) {
      const rows: { position: number; kind: string; subject: string | null; text: string }[] = [];
      for (const fact of facts) {
        const type = await typeOf(workspace, fact);
        const [position, kind] = [fact.position, type?.noun(fact) ?? "event"];
        const subject = type?.standsForSubject ? fact.subject : null;
        const text = await searchTextOf(workspace, fact);
        if (text) rows.push({ position, kind, subject, text });
      }
      return (db) => {
        for (const { position, kind, subject } of rows) {
          db.run("INSERT INTO search_entries VALUES (?, ?, ?)", position, kind, subject);
        }
        for (const { position, kind, text } of rows) {
          const [words, extras] = indexed(text);
          const sql = "INSERT INTO search (rowid, words, extras) VALUES (?, ?, ?)";
          db.run(sql, position, words, `${extras} ${markToken(kind)}`);
        }
      };
    },
  };
}

// A subject that also matches at or after `before` was listed on an earlier page.
const HITS = `
  SELECT hit.position, hit.kind, coalesce(hit.subject, events.id) AS entry FROM search
  CROSS JOIN search_entries AS hit ON hit.position = search.rowid
  CROSS JOIN events ON events.position = hit.position
  WHERE search MATCH ?1 AND search.rowid < ?2 AND hit.kind = coalesce(?3, hit.kind) AND NOT EXISTS (
    SELECT 1 FROM search_entries AS later CROSS JOIN search AS again ON again.rowid = later.position
    WHERE later.subject = hit.subject AND later.position >= ?2 AND again.search MATCH ?1
  )
  ORDER BY search.rowid DESC`;

/** Newest first, and each entry once, at its newest match. */
export function findHits(
  db: Database,
  asked: { text: string; kind?: string; before?: number; limit: number },
): Hit[] {
  const { text, kind, before = Number.MAX_SAFE_INTEGER, limit } = asked;
  const terms = termsOf(text).map((term) =>
    !term.endsWith("*") && isCommon(db, term) ? wholeTerm(term) : startingTerm(term),
  );
  if (terms.length === 0) return [];
  const query = [...terms, ...(kind ? [markToken(kind)] : [])].join(" AND ");
  const hits = new Map<string, Hit>();
  for (const hit of db.iterate<Hit>(HITS, query, BigInt(before), kind ?? null)) {
    if (!hits.has(hit.entry)) hits.set(hit.entry, hit);
    if (hits.size === limit) break;
  }
  return [...hits.values()];
}

function isCommon(db: Database, term: string): boolean {
  const sql = "SELECT 1 FROM search WHERE search MATCH ? LIMIT 1 OFFSET ?";
  return db.get(sql, wholeTerm(term), COMMON_WORD_EVENTS) !== undefined;
}
