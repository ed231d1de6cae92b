import assert from "node:assert/strict";
import { diceFor } from "../simulation/dice.js";
import { options } from "./options.js";
import { startWriter } from "./start-writer.js";
import { finishRound, open, requireExactly } from "./work.js";

let [started, killed] = [0, 0];

/** Each has the ids that it acknowledged, and how many of them a finished sync has covered. */
export const writers = Array.from({ length: options.writers }, (_, index) => ({
  name: `writer${index}`,
  ids: [],
  synced: 0,
  killsInSync: 0,
}));

/** For each acknowledged id, when the process that acknowledged it had started. */
const askedSince = new Map();

/** The writers share `store`. Each successor sends the unanswered request again. */
export async function killWritersOf(store) {
  await Promise.all(writers.map((writer) => killAgainAndAgain(writer, { store })));

  const client = await open(store);
  for (const { name, ids } of writers) await finishRound(client, name, ids);
  const acknowledged = writers.flatMap(({ ids }) => ids);
  const events = await requireExactly(client, acknowledged);
  await client.close();

  const unanswered = events.filter(
    ({ id, occurredAt }) => Date.parse(occurredAt) < askedSince.get(id),
  );
  console.log(`${killed} SIGKILLs across ${writers.length} writers`);
  console.log(
    `${acknowledged.length} acknowledged requests, each stored once, in ${events.length} events`,
  );
  console.log(`${unanswered.length} were stored by a process that died before it could answer`);
}

/** Until the kills of all writers add up to `--kills`. */
export async function killAgainAndAgain(writer, { store, remote }) {
  const dice = diceFor(`${options.seed} ${writer.name}`);
  while (started++ < options.kills) {
    const startedAt = Date.now();
    const { messages, kill, ended } = startWriter(store, writer.name, writer.ids, { remote });
    // With no answer awaited, the kill falls in the opening of the store or the first request.
    const answers = dice.below(4);
    const delayMs = dice.below(answers > 0 && !remote ? 25 : 250);
    let [heard, isSyncing] = [0, false];
    for await (const { id, synced, error } of messages) {
      assert.equal(error, undefined);
      if (id) {
        writer.ids.push(id);
        askedSince.set(id, startedAt);
      }
      if (synced) writer.synced = writer.ids.length;
      isSyncing = Boolean(remote && id);
      if (heard++ === answers) setTimeout(kill, delayMs);
    }
    assert.deepEqual(await ended, [null, "SIGKILL"]);
    if (isSyncing) writer.killsInSync++;
    if (++killed % 100 === 0) console.error(`${killed} kills so far`);
  }
}
