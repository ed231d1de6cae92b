import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { catalogue } from "../../src/doors/operations/catalogue.ts";
import { invokeNamed } from "../../src/doors/operations/registry.ts";
import { coreViews } from "../../src/review/proposals-view.ts";
import { openWorkspace } from "../../src/store/workspace/open.ts";
import { trustAt } from "../../src/trust/source.ts";
import { repository, scratchFolder } from "../support/folders.js";
import { KINDS } from "./requests.js";

/** A real repository and store. `flaw` breaks the log on purpose, to show that checks can fail. */
export async function openWorld(flaw = (log) => log) {
  const repo = repository({ "README.md": "Start\n" });
  const place = { root: repo.root, store: scratchFolder() };
  const services = { catalogue: async () => catalogue, coreViews, ...trustAt(place) };
  let connections = [];

  /** Each stands for a process: it shares the files with the others, and nothing else. */
  async function connection(index) {
    if (!connections[index]) {
      const workspace = await openWorkspace({ ...place }, services);
      connections[index] = { workspace, log: flaw(workspace.ledger.log) };
    }
    return connections[index];
  }

  async function invoke(index, wrap, name, input, caller) {
    const { workspace, log } = await connection(index);
    workspace.ledger.log = wrap(log);
    return invokeNamed(name, { workspace, cwd: repo.root, ...caller }, input);
  }

  const world = {
    /** The log, as of the last `look`. The model names an event by its position. */
    events: [],
    idOf: (position, field = "id") => world.events[position - 1][field],
    numberOf: (id) => world.events.findIndex((each) => each.id === id || each.subject === id) + 1,
    connection,

    ask: (name, input = {}) => invoke(0, (log) => log, name, input, { actor: "agent:reader" }),

    /** Sends a request through a wrapped log. Call `look` before reading the reply's `id`. */
    async send(request, index = 0, wrap = (log) => log) {
      const [name, input, field, body = []] = KINDS[request.kind].send(request, world.idOf, world);
      const caller = { actor: request.actor, requestId: request.key, body };
      try {
        const output = await invoke(index, wrap, name, input, caller);
        const result = output.results?.[0] ?? output;
        return { id: result[field], created: result.created };
      } catch (error) {
        return { error };
      }
    },

    async look() {
      const entries = await (await connection(0)).log.read(0, 100_000);
      const events = entries.map(({ id, body }) => ({ ...JSON.parse(body), id }));
      assert.deepEqual(events.slice(0, world.events.length), world.events, "the past has changed");
      world.events = events;
    },

    writeFile(text) {
      repo.write({ [`${text.slice(4, -3)}.txt`]: `${text}\n` });
      return `${text.slice(4, -3)}.txt`;
    },

    /** The files as a crash would leave them now: nothing is closed or checkpointed first. */
    snapshot() {
      const folder = scratchFolder();
      cpSync(place.store, folder, { recursive: true, filter: (file) => !file.endsWith("-shm") });
      return { folder, events: world.events };
    },

    /** Starts again from the ledger of one snapshot, and the views of another or of none. */
    async restore(ledger, views) {
      await world.close();
      place.store = scratchFolder();
      for (const [name, from] of Object.entries({ ledger, views })) {
        const files = from ? readdirSync(from.folder).filter((file) => file.startsWith(name)) : [];
        for (const file of files) cpSync(join(from.folder, file), join(place.store, file));
      }
      world.events = ledger.events;
    },

    /** The store's files that hold a text. It reads a copy, as closing a file drops its locks. */
    async filesHolding(texts) {
      const now = world.snapshot();
      await world.restore(now, now);
      return readdirSync(now.folder).filter((file) => {
        const bytes = readFileSync(join(now.folder, file));
        return texts.some((text) => bytes.includes(text));
      });
    },

    async close() {
      for (const { workspace, log } of connections.filter(Boolean)) {
        workspace.ledger.log = log;
        await workspace.close();
      }
      connections = [];
      rmSync(place.store, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  return world;
}
