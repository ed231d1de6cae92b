import * as z from "zod";
import { fail } from "../base/errors.ts";
import { shortName } from "../runners/declaration.ts";
import { pause } from "../runners/only-worker.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { connectionTo } from "./connection.ts";
import { failureOf } from "./failure.ts";
import { loadModule } from "./load.ts";
import { pullSource } from "./pull.ts";
import { receiveWebhooks } from "./receiver.ts";
import { chosenNames, findSource, type Source, sourceNamed } from "./settings.ts";

const LONGEST_BACKOFF_MS = 30 * 60_000;
/** One save, or one checkout, is many notices in a row. */
const SETTLE_MS = 200;

type Stored = (source: Source, created: number) => void;

export const watchSources = defineOperation({
  name: "source.watch",
  summary: "Keep pulling one source, or all, and take their webhooks, until stopped",
  access: "write",
  local: true,
  input: z.object({
    name: shortName.optional(),
    everySeconds: z.number().positive().max(86_400).default(60).describe("How often to pull"),
    port: z.int().min(0).max(65_535).optional().describe("Where on loopback webhooks are taken"),
  }),
  output: z.object({ created: z.int() }),
  async run(given, { name, everySeconds, port }) {
    const names = await chosenNames(given.workspace, name);
    if (names.length === 0) {
      fail("NOT_FOUND", "There are no sources to watch.", "Add one with `countersign source add`.");
    }
    const sources = await Promise.all(names.map((each) => sourceNamed(given.workspace, each)));
    let total = 0;
    const stored: Stored = (source, created) => {
      total += created;
      if (created > 0) given.report(`${source.name}: ${created.toLocaleString("en")} new`);
    };
    const receiver =
      port === undefined ? undefined : await receiveWebhooks(given, sources, port, stored);
    given.report(`Watching ${names.join(", ")}. Ctrl-C stops it.`);
    await Promise.all(sources.map((source) => follow(given, source, everySeconds * 1000, stored)));
    await receiver?.close();
    return { created: total };
  },
});

/** Pulls at once, then on each notice of a change, and at the latest after `everyMs`. */
async function follow(given: Call, source: Source, everyMs: number, stored: Stored) {
  const done = new AbortController();
  const call = { ...given, signal: AbortSignal.any([given.signal, done.signal]) };
  const tell = (error: unknown) =>
    call.report(`${source.name}: ${failureOf(error, source).message}`);
  let notice = new AbortController();
  const watching = loadModule(source)
    .then((module) => module.watch?.(connectionTo(source, call), () => notice.abort()))
    .catch(tell);

  for (let failures = 0; !call.signal.aborted; ) {
    notice = new AbortController();
    try {
      const current = await findSource(call.workspace, source.name);
      if (!current) break;
      const { created, error } = await pullSource(call, current);
      stored(source, created);
      if (error) call.report(`${source.name}: ${error.code}: ${error.message} ${error.hint}`);
      failures = error ? failures + 1 : 0;
    } catch (error) {
      tell(error);
      failures++;
    }
    call.workspace.db.release();
    const backoff = Math.min(everyMs * 2 ** failures, LONGEST_BACKOFF_MS);
    await pause(Math.max(everyMs, backoff), AbortSignal.any([call.signal, notice.signal]));
    if (notice.signal.aborted) await pause(SETTLE_MS, call.signal);
  }
  done.abort();
  await watching;
}
