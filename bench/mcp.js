import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../test/support/source.js";
import { startCountersign, startMemoryServer } from "./support/mcp.js";
import { interleave } from "./support/measure.js";
import { sentence } from "./support/sentence.js";

const { fact, invokeNamed, openStore, seed } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
  "test/support/context.js",
);

const SIZES = [1_000, 10_000, 100_000];
const TARGETS = { 100000: { write: 100, search: 20 } };
const BATCH = 1_000;
const RACED_WRITES = 100;

const entity = (n) => ({ name: `fact ${n}`, entityType: "fact", observations: [sentence(n)] });
const writes = {
  ours: (server, n) => server.call("remember", { text: sentence(n) }),
  peer: (server, n) => server.call("create_entities", { entities: [entity(n)] }),
};

export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const rows = [];
  const stores = storesIn(join(folder, "speed"));
  for (const [index, size] of SIZES.entries()) {
    await fill(stores, SIZES[index - 1] ?? 0, size);
    rows.push(...(await compare(stores, size)));
  }
  return [...rows, ...(await race(storesIn(join(folder, "race"))))];
}

function storesIn(cwd) {
  mkdirSync(cwd);
  const file = join(cwd, "memory.jsonl");
  const start = { ours: () => startCountersign(cwd), peer: () => startMemoryServer(file) };
  return { cwd, file, start };
}

async function fill({ cwd, file }, from, to) {
  const workspace = await openStore(cwd);
  for (let first = from; first < to; first += BATCH) {
    const numbers = Array.from({ length: BATCH }, (_, n) => first + n);
    await seed(
      workspace,
      "memory",
      numbers.map((n) => fact(`fact.${n}`, sentence(n))),
    );
    const lines = numbers.map((n) => `\n${JSON.stringify({ type: "entity", ...entity(n) })}`);
    appendFileSync(file, lines.join(""));
  }
  // An import would have indexed them.
  await invokeNamed("rebuild", { workspace, cwd, actor: "agent:bench" }, {});
  await workspace.close();
}

async function compare({ start }, size) {
  const [ours, peer] = [await start.ours(), await start.peer()];
  const finds = (server, tool, field) => async (round) => {
    const word = `item${round * 37}x`;
    if (!(await server.call(tool, { [field]: word })).includes(word))
      throw new Error(`No ${word}.`);
  };
  const contests = {
    search: { ours: finds(ours, "search", "text"), peer: finds(peer, "search_nodes", "query") },
    write: {
      ours: (round) => writes.ours(ours, -size - round),
      peer: (round) => writes.peer(peer, -size - round),
    },
  };
  const rows = [];
  try {
    for (const [name, contenders] of Object.entries(contests)) {
      // The first call indexes what was filled in behind the server's back.
      const began = performance.now();
      await contenders.ours(26);
      const indexing = (performance.now() - began) / 1000;
      const ms = await interleave(contenders, { rounds: 25 });
      rows.push({
        name: `MCP ${name} at ${size.toLocaleString("en")} facts, times faster than server-memory`,
        ratio: ms.peer / ms.ours,
        atLeast: TARGETS[size]?.[name],
        detail: `${ms.ours.toFixed(1)} ms; ${ms.peer.toFixed(1)} ms; first call ${indexing.toFixed(1)} s`,
      });
    }
  } finally {
    await Promise.all([ours.close(), peer.close()]);
  }
  return rows;
}

/** Two server processes on one store, each written to as fast as it answers. */
async function race({ cwd, file, start }) {
  const kept = {
    async ours() {
      const workspace = await openStore(cwd);
      const { waiting } = await invokeNamed("inbox", { workspace, cwd, actor: "agent:bench" }, {});
      return workspace.close().then(() => waiting);
    },
    peer: () => readFileSync(file, "utf8").match(/"type":"entity"/g).length,
  };
  const rows = [];
  for (const [side, title] of Object.entries({ ours: "Countersign", peer: "server-memory" })) {
    const servers = [await start[side](), await start[side]()];
    let acknowledged = 0;
    const writer = async (server, index) => {
      for (let n = 0; n < RACED_WRITES; n++)
        await writes[side](server, index * RACED_WRITES + n).then(
          () => acknowledged++,
          console.error,
        );
      await server.close();
    };
    await Promise.all(servers.map(writer));
    const count = await kept[side]();
    rows.push({
      name: `acknowledged writes kept with two writers: ${title}`,
      ratio: count / acknowledged,
      atLeast: side === "ours" ? 1 : undefined,
      detail: `${count} of ${acknowledged}`,
    });
  }
  return rows;
}
