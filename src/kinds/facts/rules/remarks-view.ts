import { decodeText } from "../../../base/text.ts";
import { commentAdded, commentCorrected, revisionProposed } from "../../../review/events.ts";
import { versionRecorded } from "../../../review/versions.ts";
import type { View } from "../../../store/views/view.ts";
import { isPerson } from "../../../store/workspace/actor.ts";
import { isOfType } from "../../../store/workspace/feature.ts";
import { FACT_PREFIX } from "../watched-view.ts";

/** Who offers a repeated comment as a rule. */
export const OFFERER = "source:review";
/** A longer comment is about its own case. */
const MOST_CHARACTERS = 1_000;

/**
 * People's comments that start a thread, with their corrections, and which of them were offered.
 * `rule_offers` is not folded: it keeps the drafts, and stands here so that an erasure clears it too.
 */
export const remarksView: View = {
  name: "remarks",
  version: 1,
  readsContent: true,
  types: [commentAdded, commentCorrected, revisionProposed, versionRecorded].map(
    ({ type }) => type,
  ),
  tables: {
    remarks: `
      CREATE TABLE remarks (position INTEGER PRIMARY KEY, id TEXT, proposal TEXT, body TEXT);
      CREATE INDEX remarks_by_id ON remarks (id)`,
    remark_corrections: "CREATE TABLE remark_corrections (id TEXT PRIMARY KEY, body TEXT)",
    remarks_offered: "CREATE TABLE remarks_offered (id TEXT PRIMARY KEY)",
    remarks_touched: "CREATE TABLE remarks_touched (id INTEGER PRIMARY KEY, position INTEGER)",
    rule_offers: "CREATE TABLE rule_offers (id INTEGER PRIMARY KEY, touched INTEGER, drafts TEXT)",
  },
  async fold(events, ledger) {
    const bodies = new Map<string, string>();
    for (const event of events) {
      const starts = isOfType(event, commentAdded) && !event.payload.replyTo;
      if (!(starts || isOfType(event, commentCorrected)) || !isPerson(event.actor)) continue;
      const body = decodeText(await ledger.findBytes(event.payload.body));
      bodies.set(event.id, body.length <= MOST_CHARACTERS ? body : "");
    }
    return (db) => {
      for (const event of events) {
        const { id, position, subject } = event;
        const body = bodies.get(id);
        if (isOfType(event, revisionProposed) && event.actor === OFFERER) {
          for (const cited of event.payload.evidence)
            db.run("REPLACE INTO remarks_offered VALUES (?)", cited);
        } else if (body === undefined) {
          if (!subject.startsWith(FACT_PREFIX)) continue;
        } else if (isOfType(event, commentCorrected)) {
          db.run("REPLACE INTO remark_corrections VALUES (?, ?)", event.payload.comment, body);
        } else db.run("INSERT INTO remarks VALUES (?, ?, ?, ?)", position, id, subject, body);
        db.run("REPLACE INTO remarks_touched VALUES (1, ?)", position);
      }
    };
  },
};
