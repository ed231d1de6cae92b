// Each writer has a store of its own, syncs after every request, and is killed at a random moment.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { killAgainAndAgain, writers } from "./kill-writers.js";
import { options } from "./options.js";
import { eventsOf, finishRound, open, requireExactly } from "./work.js";

const remotes = ["folder", "remote.git", "store"].map((name) => resolve(name));
execFileSync("git", ["init", "--quiet", "--bare", resolve("remote.git")]);
await (await open(resolve("store"))).close();

const remoteOf = (writer) => remotes[writers.indexOf(writer) % remotes.length];
await Promise.all(
  writers.map((writer) =>
    killAgainAndAgain(writer, { store: resolve(writer.name), remote: remoteOf(writer) }),
  ),
);

for (const [index, remote] of remotes.entries()) {
  const team = writers.filter((writer) => remoteOf(writer) === remote);
  const newcomer = await open(resolve(`newcomer${index}`));
  // Before any writer syncs again, so that no later sync can hide a loss.
  await sync(newcomer, remote);
  const sent = new Set((await eventsOf(newcomer)).map(({ id }) => id));
  const lost = team
    .flatMap(({ ids, synced }) => ids.slice(0, synced))
    .filter((id) => !sent.has(id));
  assert.deepEqual(lost, [], "what a finished sync had sent is not on the remote");

  const clients = [];
  for (const { name, ids } of team) {
    clients.push(await open(resolve(name)));
    await finishRound(clients.at(-1), name, ids);
    await sync(clients.at(-1), remote);
  }
  for (const client of [...clients, newcomer]) {
    await sync(client, remote);
    await requireExactly(
      client,
      team.flatMap(({ ids }) => ids),
    );
    await client.close();
  }
}

const total = (count) => writers.reduce((sum, writer) => sum + count(writer), 0);
console.log(
  `${options.kills} SIGKILLs, ${total(({ killsInSync }) => killsInSync)} of them in a sync`,
);
console.log(`${total(({ ids }) => ids.length)} acknowledged requests, each once in every replica`);

async function sync(client, remote) {
  assert.deepEqual((await client.run("sync", { remote })).problems, []);
}
