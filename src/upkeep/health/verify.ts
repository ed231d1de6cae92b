import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { explain, hasCode } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { progress } from "../../base/progress.ts";
import { inspecting, passesIntegrityCheck } from "../../store/engines/sqlite/inspect.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { type ContentRef, hashOf } from "../../store/ledger/content.ts";
import { isIntact, isReadable, logKey, type StoredEvent } from "../../store/ledger/event.ts";
import { addToSet, EMPTY_SET, eventSetHash } from "../../store/ledger/event-set.ts";
import { RecentRefs, reach } from "../../store/ledger/reach.ts";
import { checkSignatures } from "../../store/ledger/signature.ts";
import { foldedSet } from "../../store/views/events.ts";
import { fitted, whyUnreadable } from "../../store/views/fit.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { compareWithCheckpoint } from "../proof/checkpoint.ts";
import { listProblems, unlisted } from "./problems.ts";

const QUICK_EVENTS = 20_000;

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
    const { workspace, report, signal } = call;
    const { ledger, db, catalogue, place } = workspace;
    const schemas = await catalogue();
    const problems: Problem[] =
      checkpoint !== undefined ? await compareWithCheckpoint(call, checkpoint) : [];
    const folded = await db.refresh().then(foldedSet, (error: unknown) => {
      if (!hasCode(error, "LEDGER_LOST")) throw error;
      const { code, message, hint } = explain(error);
      problems.push({ code, message: `${message} ${hint}` });
      return { position: 0, eventSetHash: "" };
    });
    const list = { problems, unlisted: 0 };
    if (!place.engine) {
      if (folded.position > QUICK_EVENTS) report("Checking the ledger's pages and indexes");
      const message = "The ledger has a damaged page or index.";
      if (!(await inspecting(ledgerFile(place.store), passesIntegrityCheck)))
        problems.push({ code: "STORE_CORRUPT", message });
    }
    const verified = progress(report, "Verifying");
    const seen = new RecentRefs();
    let [eventCount, foldedSum, laterSum, expected] = [0, EMPTY_SET, EMPTY_SET, 1];

    for await (const page of ledger.pages(0)) {
      const found: Problem[] = [];
      const [early, later]: [string[], string[]] = [[], []];
      for (const record of page.map((each) => fitted(each, schemas))) {
        const { id, position } = record;
        if (position !== expected) found.push(gap(expected, position));
        expected = position + 1;
        const own = isReadable(record)
          ? await inspect(workspace, record, seen)
          : [whyUnreadable(record)];
        for (const each of own) found.push({ ...each, eventId: id, position });
        if (isReadable(record)) (position <= folded.position ? early : later).push(id);
      }
      listProblems(list, found);
      eventCount += early.length + later.length;
      [foldedSum, laterSum] = [addToSet(foldedSum, early), addToSet(laterSum, later)];
      verified(eventCount, folded.position);
      // SQLite answers at once, so a server would serve nobody else without this.
      await nextTurn();
      signal.throwIfAborted();
    }
    if (problems.length === 0 && eventSetHash(foldedSum) !== folded.eventSetHash) {
      problems.push({
        code: "VIEWS_DIFFER",
        message: "The views hold other events than the ledger; `countersign rebuild` renews them.",
      });
    }
    const setHash = eventSetHash(addToSet(foldedSum, [laterSum]));
    return { ok: problems.length === 0, ...list, eventCount, eventSetHash: setHash };
  },
});

async function inspect(
  workspace: Workspace,
  event: StoredEvent,
  seen: Set<ContentRef>,
): Promise<Problem[]> {
  const { ledger } = workspace;
  const name = `Event ${shortId(event.id)} (${event.type})`;
  // A signature verifies only on an intact event, so most events are hashed just once.
  const verdicts = event.signatures.length > 0 ? await checkSignatures(event) : [];
  if (!verdicts.some(({ verifies }) => verifies) && !isIntact(event)) {
    return [
      { code: "EVENT_ALTERED", message: `Event ${shortId(event.id)} does not match its hash.` },
    ];
  }
  const problems: Problem[] = [];
  if (!(await ledger.log.findByKey(logKey(event)))) {
    const message = `${name} cannot be found by its key, so a retry would store it again.`;
    problems.push({ code: "EVENT_ALTERED", message });
  }
  if (verdicts.some(({ verifies }) => !verifies)) {
    problems.push({
      code: "SIGNATURE_INVALID",
      message: `${name} has a signature that does not verify.`,
    });
  }
  for await (const { field, ref, content } of reach(ledger, event.payload, seen)) {
    if (content.state === "present" || content.state === "removed") continue;
    const cause = content.state === "missing" ? await whyMissing(workspace, ref) : "";
    const message = `${name}: its ${field} content ${shortId(hashOf(ref))} is ${content.state}.${cause}`;
    problems.push({ code: `CONTENT_${content.state.toUpperCase()}`, message, ref });
  }
  return problems;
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
