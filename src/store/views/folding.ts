import { dirname } from "node:path";
import { progress, type Report } from "../../base/progress.ts";
import type { Database } from "../../base/sqlite/database.ts";
import type { Unreadable } from "../ledger/event.ts";
import { PAGE_EVENTS } from "../ledger/ledger.ts";
import { advance, cursorIn, cursorOf, isFolded, moveCursor } from "./cursors.ts";
import { eventsAfter, eventsView, insertEvents } from "./events.ts";
import { noteSetAside, sift } from "./fit.ts";
import {
  type Feed,
  forgetJudgment,
  isCounted,
  lastJudgment,
  overturnedBy,
  rejudge,
} from "./judge.ts";
import { lastSeen, requireNoLoss } from "./loss.ts";
import type { CoreView, View } from "./view.ts";

const FOLD_EVENTS = 1_000;

/** Brings the log's new events into the `events` view, up to the first that is too new to read. */
export async function readNewEvents(
  db: Database,
  feed: Feed,
  report: Report,
): Promise<{ position: number; haltedAt?: Unreadable }> {
  const { ledger, judgeFor, schemas } = feed;
  const reached = progress(report, "Reading the ledger");
  for (;;) {
    const from = await cursorIn(db, eventsView);
    const head = await ledger.log.head();
    if (head < from.position) await requireNoLoss(ledger.log, lastSeen(db), dirname(db.file));
    const { value: page = [] } =
      head > from.position ? await ledger.pages(from.position).next() : {};
    const { events, setAside, newer, last } = await sift(page, schemas);
    const { hasArrivals, judgedBy } = lastJudgment(db);
    const judge = await judgeFor(hasArrivals || events.some(({ arrival }) => arrival));
    if (judge.fingerprint !== judgedBy) {
      const overturned = await overturnedBy(judge, db, feed);
      await advance(db, eventsView, from, from, () => {
        if (lastJudgment(db).judgedBy === judgedBy) rejudge(db, judge, overturned);
      });
      continue;
    }
    if (!last) return { position: from.position, haltedAt: newer };
    const declared = await schemas();
    const verdicts = await Promise.all(
      events.map((event) => isCounted(event, judge, ledger, declared)),
    );
    const discounted = new Set(events.filter((_, index) => !verdicts[index]));
    let isJudged = false;
    await advance(db, eventsView, from, last, () => {
      isJudged = lastJudgment(db).judgedBy === judgedBy;
      if (!isJudged) forgetJudgment(db);
      insertEvents(db, events, discounted);
      noteSetAside(db, setAside);
      for (const view of feed.coreViews) foldCore(db, view);
    });
    if (isJudged && !newer && last.position >= head) return { position: last.position };
    reached(last.position, head);
  }
}

/** In the events' own transaction. A view that is absent or far behind is left to `fold`. */
function foldCore(db: Database, view: CoreView): void {
  const from = cursorOf(db, view);
  const events = from ? eventsAfter(db, from.position, PAGE_EVENTS, view.types) : [];
  const to = events.at(-1);
  if (!to) return;
  view.fold(events)(db);
  moveCursor(db, view, to);
}

/**
 * Folds into `view` what it has not seen of the events that the `events` view holds.
 * False if it stopped at `mostBatches` with more to do.
 */
export async function fold(
  db: Database,
  view: View,
  { ledger }: Feed,
  report: Report,
  mostBatches = Infinity,
): Promise<boolean> {
  const reached = progress(report, `Building the ${view.name.replaceAll("_", " ")} view`);
  const size = view.foldSize ?? FOLD_EVENTS;
  for (let batch = 0; !isFolded(db, view); batch++) {
    if (batch === mostBatches) {
      report(`The ${view.name} view is not complete yet. \`countersign rebuild\` finishes it.`);
      return false;
    }
    const from = await cursorIn(db, view);
    const events = eventsAfter(db, from.position, size, view.types);
    const to = events.at(-1);
    if (!to) break;
    const change = await view.fold(events, ledger);
    const hasMoved = await advance(db, view, from, to, () => change(db));
    reached(to.position, (await cursorIn(db, eventsView)).position);
    if (hasMoved && events.length < size) break;
  }
  return true;
}
