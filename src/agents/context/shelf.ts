import { wholeTerm } from "../../store/views/full-text.ts";
import { textIndex } from "../../store/views/text-index.ts";
import type { Database, PlacedEvent, View } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

/** What a subject is found by. */
export interface Card {
  /** The position of its latest event. A shelf is read from the highest down. */
  position: number;
  text: string;
  /** Exact terms, such as the files that it concerns. */
  keys: readonly string[];
}

interface Shelving {
  name: string;
  types: readonly string[];
  /** The views that `cardOf` reads. */
  reads?: readonly View[];
  /** The subjects whose cards these events may change. */
  subjectsOf: (events: PlacedEvent[]) => string[];
  /** Nothing takes the subject off the shelf. */
  cardOf: (db: Database, subject: string) => Promise<Card | undefined>;
}

/**
 * An index of one kind of thing that context tells. Every read of it walks back from the newest
 * card and stops at a limit, so its cost does not grow with the ledger.
 */
export function shelf({ db }: Workspace, shelving: Shelving): View {
  const { name, types, reads = [], subjectsOf, cardOf } = shelving;
  return {
    name,
    version: 2,
    types,
    readsContent: true,
    foldSize: 500,
    tables: {
      [name]: `CREATE TABLE ${name} (position INTEGER PRIMARY KEY, subject TEXT UNIQUE)`,
      ...textIndex(name).tables,
      [`${name}_size`]: `CREATE TABLE ${name}_size (size INTEGER); INSERT INTO ${name}_size VALUES (0)`,
    },
    async fold(events) {
      const current = await db.including(...reads);
      const cards = new Map<string, Card | undefined>();
      for (const subject of new Set(subjectsOf(events)))
        cards.set(subject, await cardOf(current, subject));
      return (db) => {
        let growth = 0;
        for (const subject of cards.keys()) growth -= takeOff(db, name, subject);
        for (const [subject, card] of cards) if (card) growth += putOn(db, name, subject, card);
        db.run(`UPDATE ${name}_size SET size = size + ?`, growth);
      };
    },
  };
}

function takeOff(db: Database, name: string, subject: string): number {
  const old = db.get<{ position: number }>(
    `SELECT position FROM ${name} WHERE subject = ?`,
    subject,
  );
  if (!old) return 0;
  textIndex(name).remove(db, old.position);
  return db.run(`DELETE FROM ${name} WHERE position = ?`, old.position).changes;
}

function putOn(db: Database, name: string, subject: string, card: Card) {
  textIndex(name).add(db, card);
  return db.run(`INSERT INTO ${name} VALUES (?, ?)`, card.position, subject).changes;
}

export interface Shelved {
  position: number;
  subject: string;
}

/** Reads a shelf that is current in `db`. Each list is newest first, and at most `limit` long. */
export function browse(db: Database, { name }: View, limit: number) {
  const { matching, withKey, withAnyKey } = textIndex(name);
  const among = (positions: string, value: string) =>
    db.all<Shelved>(
      `SELECT position, subject FROM ${name} WHERE position IN (${positions} DESC LIMIT ?) ORDER BY position DESC`,
      value,
      limit,
    );
  return {
    size: db.get<{ size: number }>(`SELECT size FROM ${name}_size`)?.size ?? 0,
    newest: () => db.all<Shelved>(`SELECT * FROM ${name} ORDER BY position DESC LIMIT ?`, limit),
    named: (subject: string) => db.all<Shelved>(`SELECT * FROM ${name} WHERE subject = ?`, subject),
    keyed: (key: string) => among(`${withKey} ORDER BY position`, key),
    /** Whole words by their stems. A prefix would have to read every card that it matches. */
    saying: (...phrases: string[]) => among(`${matching} ORDER BY rowid`, allOf(phrases)),
    /** The cards that have a key from each of the groups, and all of the words. */
    within(groups: readonly (readonly string[])[], words: readonly string[]) {
      const tests = [
        ...groups.map((keys) => ({ sql: withAnyKey, value: JSON.stringify(keys) })),
        ...(words.length > 0 ? [{ sql: matching, value: allOf(words) }] : []),
      ];
      return db.all<Shelved>(
        `SELECT * FROM ${name} WHERE ${tests.map(({ sql }) => `position IN (${sql})`).join(" AND ")}
         ORDER BY position DESC LIMIT ?`,
        ...tests.map(({ value }) => value),
        limit,
      );
    },
  };
}

function allOf(phrases: readonly string[]): string {
  return phrases.map(wholeTerm).join(" AND ");
}
