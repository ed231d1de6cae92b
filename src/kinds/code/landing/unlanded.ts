import { hasCode } from "../../../base/errors.ts";
import { loadReview, SETTLING_TYPES } from "../../../review/load.ts";
import { isAcceptance } from "../../../review/settle.ts";
import type { View } from "../../../store/views/view.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { canLand, codeChange } from "../schema.ts";
import type { History } from "./history.ts";
import { type Place, readProposal, survey, type Tip } from "./landed.ts";

/** So many proposals' commits fit on every system's command line. */
const SURVEYED_AT_ONCE = 200;

/**
 * The accepted code proposals. Readers note the commit that landed each, and the tips at which
 * they looked, so that git is asked only about those that had not landed by then.
 */
const landingsView: View = {
  name: "landings",
  version: 1,
  types: SETTLING_TYPES,
  tables: {
    landings: `
      CREATE TABLE landings (proposal TEXT PRIMARY KEY, revision TEXT, landed TEXT, looked TEXT);
      CREATE INDEX landings_by_commit ON landings (landed)`,
    landing_tips: "CREATE TABLE landing_tips (only INTEGER PRIMARY KEY, tips TEXT)",
  },
  fold: (events) => (db) => {
    for (const id of new Set(events.map(({ subject }) => subject))) {
      const review = loadReview(db, id);
      const isDue = review?.latest.payload.kind === "code" && isAcceptance(review.status);
      const change = isDue ? codeChange.safeParse(review.latest.payload.change).data : undefined;
      const revision = review && change && canLand(change) ? review.latest.id : null;
      db.run("DELETE FROM landings WHERE proposal = ? AND revision IS NOT ?", id, revision);
      if (revision) db.run("INSERT OR IGNORE INTO landings VALUES (?, ?, NULL, '')", id, revision);
    }
  },
};

/** The accepted proposals that are not known to have landed on any of `tips`, oldest first. */
async function maybeUnlanded(workspace: Workspace, history: History, tips: Tip[]) {
  const db = await workspace.db.including(landingsView);
  const now = tips.map(({ commit }) => commit);
  const before = db.get<{ tips: string }>("SELECT tips FROM landing_tips")?.tips;
  if (before !== now.join()) {
    // A reset or a rebase takes commits away. If git cannot say which, any may be gone.
    const ends = [...(before?.match(/\w+/g) ?? []), "--not", ...now, "--"];
    const lost = (await history.ask(["rev-list", ...ends]))?.toString().split("\n");
    await db.transaction(() => {
      const forget = "UPDATE landings SET landed = NULL, looked = ''";
      if (!lost) db.run(forget);
      else
        db.run(`${forget} WHERE landed IN (SELECT value FROM json_each(?))`, JSON.stringify(lost));
      db.run("REPLACE INTO landing_tips VALUES (1, ?)", now.join());
    });
  }
  return db.all<{ id: string; looked: string }>(
    `SELECT id, looked FROM landings CROSS JOIN proposals ON id = proposal
      WHERE landed IS NULL ORDER BY position`,
  );
}

/** The ids of the accepted proposals that have not landed on any of `tips`, oldest first. */
export async function findUnlanded(workspace: Workspace, place: Omit<Place, "head">) {
  const { history, tips, quick } = place;
  const now = tips.map(({ commit }) => commit).join();
  const rows = await maybeUnlanded(workspace, history, tips);
  // An earlier look may have been a quick one, so only another quick one relies on it.
  const left = new Set(rows.filter(({ looked }) => quick && looked === now).map(({ id }) => id));
  const unknown = rows.filter(({ id }) => !left.has(id));
  while (unknown.length > 0) {
    const some = unknown.splice(0, SURVEYED_AT_ONCE).map(({ id }) => readProposal(workspace, id));
    const proposals = (await Promise.all(some)).filter((each) => each !== undefined);
    const found = await survey(workspace, { ...place, head: null }, proposals);
    const notes: (string | null)[][] = [];
    for (const each of proposals) {
      try {
        const commit = (await found.landed(each))?.commit ?? null;
        if (!commit) left.add(each.review.id);
        notes.push([commit, now, each.review.id, each.revision.id]);
      } catch (error) {
        if (!hasCode(error, "SHALLOW_CLONE")) throw error;
        left.add(each.review.id);
      }
    }
    const sql = `UPDATE landings SET landed = ?1, looked = ?2
      WHERE proposal = ?3 AND revision = ?4 AND ?2 = (SELECT tips FROM landing_tips)`;
    await workspace.db.transaction(() => {
      for (const note of notes) workspace.db.run(sql, ...note);
    });
  }
  return rows.map(({ id }) => id).filter((id) => left.has(id));
}
