import { decisionMade, proposalWithdrawn, revisionProposed } from "../../review/events.ts";
import { versionRecorded } from "../../review/versions.ts";
import type { View } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import type { StateChange } from "../records/change.ts";
import type { StateVersion } from "../records/collections.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";

/** Who asks for a fact to be reconfirmed. */
export const WATCHER = "source:code";
export const FACT_PREFIX = "memory:";

/**
 * The facts that cite code, each with the last position that bears on it. The `look` tables are not
 * folded: they keep what each worktree last found, and stand here so that an erasure clears them too.
 */
export const watchedView: View = {
  name: "watched_facts",
  version: 2,
  readsContent: true,
  types: [versionRecorded, revisionProposed, decisionMade, proposalWithdrawn].map(
    ({ type }) => type,
  ),
  tables: {
    watched_facts: `
      CREATE TABLE watched_facts (subject TEXT PRIMARY KEY, touched INTEGER);
      CREATE INDEX watched_facts_by_touch ON watched_facts (touched)`,
    reconfirmations: `
      CREATE TABLE reconfirmations (proposal TEXT PRIMARY KEY, subject TEXT);
      CREATE INDEX reconfirmations_by_subject ON reconfirmations (subject)`,
    looks: `
      CREATE TABLE looks (
        root TEXT, subject TEXT, touched INTEGER, reason TEXT, proposal TEXT,
        revision TEXT, basis TEXT, draft TEXT,
        PRIMARY KEY (root, subject)
      );
      CREATE INDEX looks_stale ON looks (root) WHERE reason NOTNULL;
      CREATE INDEX looks_asking ON looks (root) WHERE basis NOTNULL`,
    look_stamps: `
      CREATE TABLE look_stamps (
        root TEXT, path TEXT, stamp TEXT, subject TEXT, PRIMARY KEY (root, path, stamp, subject)
      ) WITHOUT ROWID;
      CREATE INDEX look_stamps_by_subject ON look_stamps (subject, root)`,
    look_cursors: "CREATE TABLE look_cursors (root TEXT PRIMARY KEY, touched INTEGER)",
  },
  async fold(events, ledger) {
    const citing = new Set<string>();
    for (const event of events) {
      if (!isOfType(event, versionRecorded) || !event.subject.startsWith(FACT_PREFIX)) continue;
      const { content } = event.payload as StateVersion["payload"];
      const entry = await ledger.findJson<MemoryEntry>(content?.body);
      if (entry?.citations?.some(({ quote }) => quote)) citing.add(event.subject);
    }
    return (db) => {
      for (const subject of citing) db.run("REPLACE INTO watched_facts VALUES (?, 0)", subject);
      for (const event of events) {
        if (isOfType(event, revisionProposed) && event.actor === WATCHER) {
          const { edits = [] } = event.payload.change as Partial<StateChange>;
          for (const { subject } of edits) {
            db.run("REPLACE INTO reconfirmations VALUES (?, ?)", event.subject, subject);
          }
        }
        db.run(
          `UPDATE watched_facts SET touched = ?1
           WHERE subject = coalesce((SELECT subject FROM reconfirmations WHERE proposal = ?2), ?2)`,
          event.position,
          event.subject,
        );
      }
    };
  },
};
