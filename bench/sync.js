import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../test/support/source.js";
import { interleave } from "./support/measure.js";

const [FEW, MANY, NEW] = [1_000, 100_000, 10];
const actor = "person:reviewer@example.com";

export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const source = await importSource(
    "src/doors/operations/open.ts",
    "src/doors/operations/registry.ts",
    "src/store/ledger/event.ts",
    "src/store/ledger/content.ts",
    "src/store/ledger/ledger.ts",
  );
  const remotes = {
    store: async (path) => (await source.openStore(folder, path)).close(),
    git: (path) => execFileSync("git", ["init", "--quiet", "--bare", path]),
    folder: (path) => mkdirSync(path),
  };
  const rows = [];
  const [few, many] = [await ledgerOf(source, folder, FEW), await ledgerOf(source, folder, MANY)];
  console.error("  the first syncs…");
  // Side by side, since each waits much for the disk or for git.
  const prepared = Object.entries(remotes).map(async ([kind, create]) => {
    const contenders = {};
    for (const [size, ledger] of Object.entries({ few, many })) {
      const remote = join(folder, `${kind}-${size}`);
      await create(remote);
      await ledger.sync(remote);
      contenders[size] = async (round) => {
        await ledger.add(NEW);
        const sent = await ledger.sync(remote);
        // The round that warms up also sends what the other remotes' rounds added.
        if (round > 0 && sent !== NEW) throw new Error(`A sync sent ${sent} of ${NEW} new events.`);
      };
    }
    return { kind, contenders };
  });
  for (const { kind, contenders } of await Promise.all(prepared)) {
    const ms = await interleave(contenders, { rounds: 11 });
    rows.push({
      name: `sync (${kind}), ${NEW} new events at 100,000 against 1,000`,
      ratio: ms.many / ms.few,
      atMost: 2,
      detail: `${ms.many.toFixed(0)} ms; ${ms.few.toFixed(0)} ms`,
    });
  }
  await Promise.all([few.close(), many.close()]);
  return rows;
}

/** Each event has a text of its own. Only those added later are signed, to shorten the set-up. */
async function ledgerOf({ openStore, invokeNamed, sealEvent, sealText, Ledger }, cwd, count) {
  const workspace = await openStore(cwd, `ledger-${count}`);
  let written = 0;
  async function add(more, ledger = workspace.ledger) {
    const contents = Array.from({ length: more }, () => sealText(`Note ${++written}`, "salt"));
    const events = contents.map(({ ref }) => {
      const origin = { source: "bench", key: ref, occurredAt: new Date().toISOString() };
      const fact = { type: "note.taken", subject: "notes", actor, payload: { body: ref } };
      return { event: sealEvent({ ...fact, ...origin }), tags: [] };
    });
    await ledger.append({ events, contents });
  }
  while (written < count) await add(FEW, new Ledger(workspace.ledger.log));
  const sync = async (remote) =>
    (await invokeNamed("sync", { workspace, actor, cwd }, { remote })).sent;
  return { add, sync, close: () => workspace.close() };
}
