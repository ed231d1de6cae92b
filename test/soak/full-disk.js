// A writer runs out of room, again and again, at a different point each time.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { diceFor } from "../simulation/dice.js";
import { options } from "./options.js";
import { startWriter } from "./start-writer.js";
import { eventsOf, finishRound, open, requireExactly } from "./work.js";

const DISK_BYTES = 32 * 1024 * 1024;
const MOUNT = ["-t", "tmpfs", "-o", `size=${DISK_BYTES}`, "tmpfs", "disk"];
// A mount in a namespace of its own needs no privilege, and ends with its process.
const UNSHARE = ["--map-root-user", "--mount"];

mkdirSync("disk", { recursive: true });
if (process.env.SOAK_UNSHARED) {
  execFileSync("mount", MOUNT);
  await fillAgainAndAgain("a tmpfs", crowdDisk);
} else if (spawnSync("unshare", [...UNSHARE, "mount", ...MOUNT]).status === 0) {
  const env = { ...process.env, SOAK_UNSHARED: "1" };
  const again = spawnSync("unshare", [...UNSHARE, ...process.argv], { env, stdio: "inherit" });
  process.exitCode = again.status ?? 1;
} else {
  await fillAgainAndAgain("a limit on file size, since no tmpfs can be mounted here", limitFiles);
}

function crowdDisk(room) {
  const { bavail, blocks, bsize } = statfsSync("disk");
  assert.equal(blocks * bsize, DISK_BYTES, "this is not the small disk");
  writeFileSync("disk/ballast", Buffer.alloc(Math.max(0, bavail * bsize - room)));
  return [];
}

function limitFiles(room) {
  return ["sh", "-c", `trap '' XFSZ; ulimit -f ${Math.ceil(room / 512) + 2}; exec "$@"`, "sh"];
}

async function fillAgainAndAgain(method, leaveRoom) {
  const dice = diceFor(options.seed);
  const store = resolve("disk/store");
  const ids = [];
  let storedFirst = 0;
  const withClient = async (work) => {
    const client = await open(store);
    return work(client).finally(() => client.close());
  };

  for (let fill = 0; fill < options.fills; fill++) {
    const wrapper = leaveRoom(dice.oneIn(4) ? dice.below(65_536) : dice.below(1_500_000));
    const { messages, ended } = startWriter(store, "writer", ids, { wrapper });
    let refusal;
    for await (const { id, error } of messages) {
      if (id) ids.push(id);
      refusal = error;
    }
    await ended;
    assert.match(`${refusal?.code}`, /^(DISK_FULL|STORE_IO)$/, JSON.stringify(refusal));

    rmSync("disk/ballast", { force: true });
    await withClient(async (client) => {
      const [refused, before] = [ids.length, await eventsOf(client)];
      await finishRound(client, "writer", ids);
      await requireExactly(client, ids);
      if (!before.some(({ id }) => id === ids[refused])) return;
      assert.doesNotMatch(refusal.hint, /Nothing was/, "the refusal denies a stored write");
      storedFirst++;
    });
  }
  console.log(`The disk was full ${options.fills} times, by ${method}`);
  console.log(`${ids.length} acknowledged requests, each stored once`);
  console.log(`${storedFirst} refusals came after the commit, and none of them denied it`);
}
