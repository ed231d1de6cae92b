import { decisionMade, proposalWithdrawn, revisionProposed } from "../../review/events.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import {
  FILLER,
  indexed,
  markToken,
  startingTerm,
  termsOf,
  wholeTerm,
} from "../../store/views/full-text.ts";
import type { Database, View } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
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

interface Row extends Omit<Hit, "entry"> {
  subject: string | null;
  actor: string;
  text: string;
}

const MATCHING = "SELECT rowid AS position FROM search_text WHERE search_text MATCH ?";

/** Only a search waits for this view. */
export function searchView(workspace: Workspace): View {
  return {
    name: "search",
    version: 3,
    readsContent: true,
    tables: {
      search_text: `CREATE VIRTUAL TABLE search_text USING fts5(
        words, extras, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
      )`,
      search_entries: `
        CREATE TABLE search_entries (position INTEGER PRIMARY KEY, kind TEXT, subject TEXT);
        CREATE INDEX search_entries_by_subject ON search_entries (subject) WHERE subject NOTNULL`,
    },
    foldSize: 500,
    async fold(events) {
      const rows: Row[] = [];
      for (const event of events) {
        const type = await typeOf(workspace, event);
        const [position, kind] = [event.position, type?.noun(event) ?? "event"];
        const subject = type?.standsForSubject ? event.subject : null;
        const text = `${await searchTextOf(workspace, event)}\n${await labelOf(workspace, event)}`;
        rows.push({ position, kind, subject, actor: event.actor, text: text.trim() });
      }
      return (db) => {
        for (const { position, kind, subject } of rows) {
          db.run("INSERT INTO search_entries VALUES (?, ?, ?)", position, kind, subject);
        }
        for (const { position, kind, actor, text } of rows.filter((row) => row.text)) {
          const [words, extras] = indexed(text);
          const marks = [kind, ...namesOf(actor).map(authorMark)].map(markToken);
          const sql = "INSERT INTO search_text (rowid, words, extras) VALUES (?, ?, ?)";
          db.run(sql, position, words, [extras, ...marks].join(" "));
        }
      };
    },
  };
}

/** What a person knows an event by, besides its text: its branch, or its verdict. */
async function labelOf({ ledger }: Workspace, event: LedgerEvent): Promise<string> {
  if (isOfType(event, revisionProposed)) return (await ledger.text(event.payload.origin)) ?? "";
  if (isOfType(event, decisionMade)) return event.payload.value;
  return event.type === proposalWithdrawn.type ? "withdrawn" : "";
}

/** `agent:claude-code` is also `claude-code` and `claude`, but not `code`. */
function namesOf(actor: string): string[] {
  const name = actor.slice(actor.indexOf(":") + 1);
  return [actor, name, ...name.split(/[-@]/, 1)];
}

const authorMark = (name: string) => `by ${name.toLowerCase()}`;

/** Shorter ones would start some id in any large ledger. */
const ID_START = /^[0-9a-f]{6,}$/;

const WITH_ID = `
  SELECT * FROM (
    SELECT position, kind, coalesce(entries.subject, id) AS entry
    FROM events CROSS JOIN search_entries AS entries USING (position) WHERE id BETWEEN ?1 AND ?1 || 'g'
    UNION SELECT max(position), kind, subject FROM search_entries
    WHERE subject BETWEEN ?1 AND ?1 || 'g' GROUP BY subject
  ) WHERE position < ?2 AND kind = coalesce(?3, kind)`;

// A subject that also matches at or after `before` was listed on an earlier page.
const HITS = `
  SELECT hit.position, hit.kind, coalesce(hit.subject, events.id) AS entry FROM search_text AS search
  CROSS JOIN search_entries AS hit ON hit.position = search.rowid
  CROSS JOIN events ON events.position = hit.position
  WHERE search.search_text MATCH ?1 AND search.rowid < ?2 AND hit.kind = coalesce(?3, hit.kind) AND NOT EXISTS (
    SELECT 1 FROM search_entries AS later CROSS JOIN search_text AS again ON again.rowid = later.position
    WHERE later.subject = hit.subject AND later.position >= ?2 AND again.search_text MATCH ?1
  )
  ORDER BY search.rowid DESC`;

/** Newest first, and each entry once, at its newest match. */
export function findHits(
  db: Database,
  asked: { text: string; kind?: string; before?: number; limit: number },
): Hit[] {
  const { text, kind, before = Number.MAX_SAFE_INTEGER, limit } = asked;
  const terms = termsOf(text).map((term) => {
    const isWhole = !term.endsWith("*") && isCommon(db, term);
    return `(${isWhole ? wholeTerm(term) : startingTerm(term)} OR ${markToken(authorMark(term))})`;
  });
  if (terms.length === 0) return [];
  const query = [...terms, ...(kind ? [markToken(kind)] : [])].join(" AND ");
  const hits = new Map<string, Hit>();
  for (const hit of db.iterate<Hit>(HITS, query, BigInt(before), kind ?? null)) {
    if (!hits.has(hit.entry)) hits.set(hit.entry, hit);
    if (hits.size === limit) break;
  }
  const id = text.trim().toLowerCase();
  const named = ID_START.test(id) ? db.all<Hit>(WITH_ID, id, before, kind ?? null) : [];
  for (const hit of named) if (!hits.has(hit.entry)) hits.set(hit.entry, hit);
  return [...hits.values()].sort((a, b) => b.position - a.position).slice(0, limit);
}

/** For a question that no entry has every word of: those with most, a rare word counting for more. */
export function rankHits(db: Database, text: string, kind?: string): (Hit & { score: number })[] {
  const words = new Set(termsOf(text.toLowerCase()).map((term) => term.replace(/\p{P}+$/u, "")));
  const telling = [...words].filter((word) => /[\p{L}\p{N}]{2}/u.test(word) && !FILLER.has(word));
  const newest = db.get<Hit>("SELECT max(position) AS position FROM search_entries")?.position ?? 0;
  const ranked = new Map<string, Hit & { score: number }>();
  for (const word of telling) {
    const query = [wholeTerm(word), ...(kind ? [markToken(kind)] : [])].join(" AND ");
    const hits = db.all<Hit>(
      `${HITS} LIMIT ${COMMON_WORD_EVENTS}`,
      query,
      BigInt(newest + 1),
      kind ?? null,
    );
    const value = Math.log(1 + newest / hits.length);
    // Each entry once, at its newest match.
    for (const hit of new Map(hits.toReversed().map((each) => [each.entry, each])).values()) {
      const known = ranked.get(hit.entry) ?? { ...hit, score: 0 };
      ranked.set(hit.entry, { ...known, score: known.score + value });
    }
  }
  return [...ranked.values()].sort((a, b) => b.score - a.score || b.position - a.position);
}

function isCommon(db: Database, term: string): boolean {
  const sql = `${MATCHING} LIMIT 1 OFFSET ?`;
  return db.get(sql, wholeTerm(term), COMMON_WORD_EVENTS) !== undefined;
}
