import type { HeldEvent } from "../../store/ledger/held.ts";
import type { Database } from "../../store/views/view.ts";
import type { Staleness } from "../../store/workspace/workspace.ts";
import { type Stamps, stampOf } from "./stamp.ts";

/** What one worktree last found of the facts that cite its code. `db` needs `watchedView`. */

export interface Watched {
  subject: string;
  /** The last position that bears on the fact. */
  touched: number;
}

export interface Verdict {
  /** The verdict stands until one of these changes, or an event bears on the fact. */
  stamps: Stamps;
  reason: string | null;
  proposalId?: string;
  /** While a question is due and not recorded: a hash of what it asks, and its draft once read. */
  basis?: string;
  draft?: HeldEvent;
}

type Question = Watched & { proposalId: string; revisionId: string | null; basis: string };

/** With `among`, only those subjects are of interest. */
export function verdictsIn(db: Database, root: string, among?: readonly string[]) {
  const wanted = among ? "subject IN (SELECT value FROM json_each(?2))" : "?2 ISNULL";
  const select = <Row>(sql: string, ...values: string[]) =>
    db.all<Row>(sql, root, among ? JSON.stringify(among) : null, ...values);

  const touchedSince = () =>
    select<Watched>(
      `SELECT subject, touched FROM watched_facts AS fact WHERE ${wanted}
       AND touched > coalesce((SELECT touched FROM look_cursors WHERE root = ?1), -1)
       AND touched IS NOT (SELECT touched FROM looks WHERE root = ?1 AND subject = fact.subject)`,
    );
  const changedSince = () =>
    select<{ path: string; stamp: string }>(
      `SELECT DISTINCT path, stamp FROM look_stamps WHERE root = ?1 AND ${wanted}`,
    )
      .filter(({ path, stamp }) => stamp !== stampOf(path))
      .flatMap(({ path, stamp }) =>
        select<Watched>(
          `SELECT subject, touched FROM look_stamps JOIN watched_facts USING (subject)
           WHERE root = ?1 AND ${wanted} AND path = ?3 AND stamp = ?4`,
          path,
          stamp,
        ),
      );

  return {
    /** It takes one `stat` for each cited file, however many facts cite it. */
    due(): Watched[] {
      const due = [...touchedSince(), ...changedSince()];
      return [...new Map(due.map((fact) => [fact.subject, fact])).values()];
    },

    /** `verdicts` must cover every fact that was `due`. */
    keep(verdicts: readonly (Watched & Verdict)[]) {
      return db.transaction(() => {
        for (const { subject, touched, stamps, reason, proposalId, basis, draft } of verdicts) {
          const sql = "REPLACE INTO looks VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
          const drafted = [
            draft?.event.id ?? null,
            basis ?? null,
            draft ? JSON.stringify(draft) : null,
          ];
          db.run(sql, root, subject, touched, reason, proposalId ?? null, ...drafted);
          db.run("DELETE FROM look_stamps WHERE subject = ? AND root = ?", subject, root);
          for (const [path, stamp] of Object.entries(stamps)) {
            db.run("INSERT INTO look_stamps VALUES (?, ?, ?, ?)", root, path, stamp, subject);
          }
        }
        const reached = verdicts.reduce((last, { touched }) => Math.max(last, touched), 0);
        if (!among) db.run(ADVANCE_CURSOR, root, reached);
      });
    },

    stale(): Map<string, Staleness> {
      const rows = select<Staleness & { subject: string }>(
        `SELECT subject, reason, proposal AS proposalId FROM looks
         WHERE root = ?1 AND reason NOTNULL AND ${wanted}`,
      );
      return new Map(rows.map(({ subject, ...why }) => [subject, why]));
    },

    /** Those that are not recorded. One that nobody has read has no revision yet. */
    questions: (idPrefix = "") =>
      select<Question>(
        `SELECT subject, touched, proposal AS proposalId, revision AS revisionId, basis
         FROM looks WHERE root = ?1 AND basis NOTNULL AND ${wanted}
         AND (proposal BETWEEN ?3 AND ?4 OR revision BETWEEN ?3 AND ?4)`,
        idPrefix,
        `${idPrefix}g`,
      ),
  };
}

export function lastDraft(db: Database, root: string, subject: string, basis: string) {
  const sql =
    "SELECT draft FROM looks WHERE root = ? AND subject = ? AND basis = ? AND draft NOTNULL";
  const row = db.get<{ draft: string }>(sql, root, subject, basis);
  return row && (JSON.parse(row.draft) as HeldEvent);
}

/** Every fact that was last touched at or before the cursor has been examined since. */
const ADVANCE_CURSOR = `
  INSERT INTO look_cursors VALUES (?1, ?2) ON CONFLICT DO UPDATE SET touched = max(touched, ?2)`;
