import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { FAULT_CODE } from "./faults.js";
import { after } from "./model.js";
import { predict, predictLog, read, readLog } from "./readings.js";

/**
 * Requests that ran side by side must look as if they had run one after another, in some order.
 * One that met a fault may have taken effect or not, but never in part. Gives the model after them.
 */
export async function reconcile(world, model, sent) {
  await world.look();
  const replies = sent.map(({ result }) => replyOf(world, result));
  const log = readLog(world);
  const histories = [...historiesOf(model, sent, replies)];
  const fitting = histories.filter((history) => isDeepStrictEqual(predictLog(history), log));
  if (fitting.length === 0) {
    const alone = sent.map(({ request }) => after(model, request).reply);
    const account = { replies, recorded: log.slice(model.events.length), eachAlone: alone };
    assert.fail(`No order of these requests explains the outcome: ${JSON.stringify(account)}`);
  }
  // Some replies do not say which came first, but what can be read does.
  for (const history of fitting.slice(1)) {
    const expected = predict(history);
    if (isDeepStrictEqual(await read(world, expected), expected) && hasActors(world, history)) {
      return history;
    }
  }
  return fitting[0];
}

const hasActors = (world, { events }) =>
  events.every(({ type, actor }, at) => type === "source" || world.events[at].actor === actor);

function* historiesOf(model, sent, replies, left = [...sent.keys()]) {
  if (left.length === 0) yield model;
  for (const index of left) {
    const rest = left.filter((other) => other !== index);
    const next = after(model, sent[index].request);
    const { refused, id, created, deniesStoring } = replies[index];
    const isFault = refused === FAULT_CODE;
    if (isFault) yield* historiesOf(model, sent, replies, rest);
    const fits = isFault
      ? !deniesStoring && next.model !== model
      : refused === next.reply.refused &&
        created === next.reply.created &&
        (id === undefined || id === next.reply.id);
    if (fits) yield* historiesOf(next.model, sent, replies, rest);
  }
}

function replyOf(world, { id, created, error }) {
  if (!error) return { id: id && world.numberOf(id), created };
  if (error.name !== "CountersignError") throw error;
  return { refused: error.code, deniesStoring: /Nothing was|are not\./.test(error.hint) };
}

export async function requireSameReading(world, model) {
  const expected = predict(model);
  assert.deepEqual(await read(world, expected), expected);
}

/** The ledger verifies, the views equal rebuilt ones, and erased text is in no search and no file. */
export async function requireValid(world, model) {
  await requireSameReading(world, model);
  assert.deepEqual((await world.ask("verify")).problems, []);
  const { workspace } = await world.connection(0);
  const grown = await workspace.views.hash(await (await workspace.catalogue()).views());
  for (const text of model.erased) {
    assert.deepEqual((await world.ask("search", { text })).results, [], "erased text is found");
  }
  await world.ask("compact");
  assert.deepEqual(await world.filesHolding(model.erased), [], "erased text is on disk");
  assert.equal((await world.ask("rebuild")).viewHash, grown, "rebuilt views differ");
}
