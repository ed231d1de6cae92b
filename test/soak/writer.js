// Writes until it is killed or refused. Each line that it prints acknowledges one request.
import { writeSync } from "node:fs";
import { open, ROUND_STEPS, sendNext } from "./work.js";

const [store, remote, writer, count, ...latest] = process.argv.slice(2);
// Only the ids of the current round are needed.
const ids = [...Array(Number(count) - latest.length), ...latest];
const say = (message) => writeSync(1, `${JSON.stringify(message)}\n`);
const MOST_REQUESTS = 1_000 * ROUND_STEPS;

try {
  say({ opening: true });
  const client = await open(store);
  for (let sent = 0; sent < MOST_REQUESTS; sent++) {
    ids.push(await sendNext(client, writer, ids));
    say({ id: ids.at(-1) });
    if (!remote) continue;
    const [problem] = (await client.run("sync", { remote })).problems;
    say({ synced: true, error: problem });
  }
} catch ({ code, message, hint }) {
  say({ error: { code, message, hint } });
}
