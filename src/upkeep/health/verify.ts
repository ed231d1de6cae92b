import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { explain, hasCode } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { PAGE_ITEMS } from "../../base/pages.ts";
import { progress } from "../../base/progress.ts";
import { passesIntegrityCheckAside } from "../../store/engines/sqlite/inspect.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { type ContentRef, hashOf } from "../../store/ledger/content.ts";
import { isReadable, logKey, type StoredEvent } from "../../store/ledger/event.ts";
import { addToSet, EMPTY_SET, eventSetHash } from "../../store/ledger/event-set.ts";
import { RecentRefs, reach } from "../../store/ledger/reach.ts";
import { type Fault, faultsAmong } from "../../store/ledger/signature.ts";
import { isStripped } from "../../store/ledger/unsigned.ts";
import { upgraded } from "../../store/ledger/upgrade.ts";
import type { StoredEntry } from "../../store/log/port.ts";
import { foldedSet } from "../../store/views/events.ts";
import { fitted, whyUnreadable } from "../../store/views/fit.ts";
import { needsSignature } from "../../store/views/judge.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";
import { compareWithCheckpoint } from "../proof/checkpoint.ts";
import { listProblems, unlisted } from "./problems.ts";

/** Pages whose signatures other threads may verify while this one reads on. */
const PAGES_AHEAD = 4;
const LONGEST_TURN_MS = 10;
const QUIET_MS = 1_000;

const problem = z.object({
  code: z.string(),
  message: z.string(),
  eventId: z.string().optional(),
  position: z.int().optional(),
  ref: z.string().optional(),
});
type Problem = z.output<typeof problem>;

export const verify = defineOperation({
  name: "verify",
  summary: "Rehash every event and all content, and name what is wrong or missing",
  access: "read",
  maintainsViews: true,
  input: z.object({
    checkpoint: z.string().optional().describe("A signed checkpoint that the log must extend"),
  }),
  output: z.object({
    ok: z.boolean(),
    problems: z.array(problem),
    unlisted,
    eventCount: z.int(),
    eventSetHash: z.string(),
  }),
  async run(call, { checkpoint }) {
    const ended = new AbortController();
    const signal = AbortSignal.any([call.signal, ended.signal]);
    return verifyStore({ ...call, signal }, checkpoint).finally(() => ended.abort());
  },
});

async function verifyStore(call: Call, checkpoint: string | undefined) {
  const { workspace, report } = call;
  const damage = damagedPages(call);
  // Its failure is thrown where it is awaited.
  damage.catch(() => {});
  const problems: Problem[] =
    checkpoint !== undefined ? await compareWithCheckpoint(call, checkpoint) : [];
  const folded = await workspace.db.refresh().then(foldedSet, (error: unknown) => {
    if (!hasCode(error, "LEDGER_LOST")) throw error;
    const { code, message, hint } = explain(error);
    problems.push({ code, message: `${message} ${hint}` });
    return { position: 0, eventSetHash: "" };
  });

  const list = { problems, unlisted: 0 };
  const inspect = inspector(call, folded.position);
  let [eventCount, foldedSum, laterSum, expected] = [0, EMPTY_SET, EMPTY_SET, 1];
  for await (const { records, faults, unfindable } of checkedPages(workspace)) {
    const found: Problem[] = [];
    const [early, later]: [string[], string[]] = [[], []];
    for (const record of records) {
      const { id, position } = record;
      if (position !== expected) found.push(gap(expected, position));
      expected = position + 1;
      const own = isReadable(record)
        ? await inspect(record, (await faults).get(record), unfindable.has(record))
        : [whyUnreadable(record)];
      for (const each of own) found.push({ ...each, eventId: id, position });
      if (isReadable(record)) (position <= folded.position ? early : later).push(id);
    }
    listProblems(list, found);
    eventCount += early.length + later.length;
    [foldedSum, laterSum] = [addToSet(foldedSum, early), addToSet(laterSum, later)];
  }

  const waiting = setTimeout(() => report("Checking the ledger's pages and indexes"), QUIET_MS);
  problems.unshift(...(await damage.finally(() => clearTimeout(waiting))));
  if (problems.length === 0 && eventSetHash(foldedSum) !== folded.eventSetHash) {
    problems.push({
      code: "VIEWS_DIFFER",
      message: "The views hold other events than the ledger; `countersign rebuild` renews them.",
    });
  }
  const setHash = eventSetHash(addToSet(foldedSum, [laterSum]));
  return { ok: problems.length === 0, ...list, eventCount, eventSetHash: setHash };
}

async function damagedPages({ workspace: { place }, signal }: Call): Promise<Problem[]> {
  if (place.engine || (await passesIntegrityCheckAside(ledgerFile(place.store), signal))) return [];
  return [{ code: "STORE_CORRUPT", message: "The ledger has a damaged page or index." }];
}

/** The log's records, each page with the check of its hashes and signatures under way. */
async function* checkedPages(workspace: Workspace) {
  const { log } = workspace.ledger;
  const schemas = await workspace.catalogue();
  // A busy writer would otherwise keep it going for ever.
  const head = await log.head();
  const pageAfter = (last?: StoredEntry) => log.read(last?.position ?? 0, PAGE_ITEMS);
  const ahead = [];
  for (let page = await pageAfter(); page.length > 0; page = await pageAfter(page.at(-1))) {
    const records = page.map((entry) => fitted(upgraded(entry), schemas));
    const events = records.filter(isReadable);
    const faults = faultsAmong(events);
    faults.catch(() => {});
    const unfindable = await notUnderTheirKeys(workspace, events, page);
    if (ahead.push({ records, faults, unfindable }) > PAGES_AHEAD) yield* ahead.splice(0, 1);
    if (page.some(({ position }) => position >= head)) break;
    await nextTurn();
  }
  yield* ahead;
}

/** In SQLite the page check covers the index, so an entry that has the right key needs no lookup. */
async function notUnderTheirKeys(
  { ledger, place }: Workspace,
  events: readonly StoredEvent[],
  entries: readonly StoredEntry[],
): Promise<Set<StoredEvent>> {
  const indexed = new Set(place.engine ? [] : entries.map(({ key }) => key));
  const doubtful = events.filter((event) => !indexed.has(logKey(event)));
  const found = await Promise.all(doubtful.map((event) => ledger.log.findByKey(logKey(event))));
  return new Set(doubtful.filter((_, at) => !found[at]));
}

/** Finds what is wrong with each event in turn, and tells how far it has got of `total`. */
function inspector({ workspace, report, signal }: Call, total: number) {
  const { ledger } = workspace;
  const seen = new RecentRefs();
  const verified = progress(report, "Verifying");
  let turnedAt = performance.now();

  /** SQLite answers at once, so a server would serve nobody else without this. */
  async function giveWay(position: number): Promise<void> {
    if (performance.now() - turnedAt < LONGEST_TURN_MS) return;
    verified(position - 1, total);
    await nextTurn();
    signal.throwIfAborted();
    turnedAt = performance.now();
  }

  return async (
    event: StoredEvent,
    fault: Fault | undefined,
    isUnfindable: boolean,
  ): Promise<Problem[]> => {
    await giveWay(event.position);
    if (fault === "EVENT_ALTERED")
      return [{ code: fault, message: `Event ${shortId(event.id)} does not match its hash.` }];
    const name = `Event ${shortId(event.id)} (${event.type})`;
    const problems: Problem[] = [];
    if (isUnfindable) {
      const message = `${name} cannot be found by its key, so a retry would store it again.`;
      problems.push({ code: "EVENT_ALTERED", message });
    }
    if (fault)
      problems.push({ code: fault, message: `${name} has a signature that does not verify.` });
    const isDue =
      event.signatures.length === 0 && needsSignature(event, await workspace.catalogue());
    if (isDue && (await isStripped(ledger, event)))
      problems.push({ code: "SIGNATURE_INVALID", message: `${name} has lost its signature.` });
    for await (const { field, ref, content } of reach(ledger, event.payload, seen)) {
      await giveWay(event.position);
      if (content.state === "present" || content.state === "removed") continue;
      const cause = content.state === "missing" ? await whyMissing(workspace, ref) : "";
      const message = `${name}: its ${field} content ${shortId(hashOf(ref))} is ${content.state}.${cause}`;
      problems.push({ code: `CONTENT_${content.state.toUpperCase()}`, message, ref });
    }
    return problems;
  };
}

/** An erasure that does not count here still took the content from where the event came from. */
async function whyMissing({ db }: Workspace, ref: ContentRef): Promise<string> {
  const sql = "SELECT actor FROM erased JOIN events ON id = erasure WHERE hash = ?";
  const eraser = (await db.refresh()).get<{ actor: string }>(sql, hashOf(ref));
  return eraser
    ? ` It was erased by ${eraser.actor}, whose key is not trusted here: \`countersign trust\` shows how to enrol it.`
    : "";
}

function gap(from: number, next: number): Problem {
  const positions = next - from === 1 ? `position ${from}` : `positions ${from} to ${next - 1}`;
  return { code: "EVENT_MISSING", message: `The log has nothing at ${positions}.`, position: from };
}
