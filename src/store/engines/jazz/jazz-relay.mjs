// The thread that Jazz runs in. It only relays the calls of thread.ts.
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";

const { manifest, definition, timeoutMs } = workerData;
for (const level of ["debug", "log", "info", "warn", "error"]) console[level] = () => {};
const load = createRequire(manifest);
const { createJazz, remote, sqlite } = load("jazz-tools/backend");
// Jazz's one way to compile tables without generated files.
const app = load("jazz-tools/testing").testApp(definition.app);
const stores = new Map();

// Without its server, Jazz either fails a call at once or waits for ever. Each is safe to repeat.
const whileConnected = (db, work) =>
  new Promise((resolve, reject) => {
    let isOver = false;
    const settle = (how) => (outcome) => {
      isOver = true;
      clearInterval(watch);
      how(outcome);
    };
    const watch = setInterval(() => {
      if (db.getSyncStatus().link.state !== "connected")
        settle(reject)(new Error("could not reach it"));
    }, timeoutMs);
    const attempt = () =>
      isOver ||
      (async () => work())().then(settle(resolve), (error) => {
        if (error.message.includes("websocket closed")) setTimeout(attempt, 200);
        else settle(reject)(error);
      });
    void attempt();
  });

const methods = {
  async open(handle, place) {
    const store = place.url ? remote(place) : sqlite(place);
    const jazz = createJazz({ app, permissions: definition.permissions, store });
    stores.set(handle, jazz);
    await jazz.ready();
  },
  // Two openings of one folder are given the same Jazz.
  async close(handle) {
    const jazz = stores.get(handle);
    stores.delete(handle);
    if (![...stores.values()].includes(jazz)) await jazz?.close();
  },
  async select(handle, table, { where, columns, limit }) {
    const { db } = stores.get(handle);
    let query = app[table].where(where);
    if (columns) query = query.select(...columns);
    if (limit) query = query.orderBy("position").limit(limit);
    const rows = await whileConnected(db, () => db.all(query, { tier: "remote" }));
    return rows.map(({ id, ...row }) => row);
  },
  put(handle, table, id, row) {
    const { db } = stores.get(handle);
    return whileConnected(db, () => db.upsert(app[table], id, row).wait({ tier: "global" }));
  },
  commit(handle, headId, commits, puts) {
    const { db } = stores.get(handle);
    const write = () =>
      db.serializableTransaction(async (tx) => {
        const head = await tx.one(app.head.where({ id: headId }));
        if ((head?.commits ?? 0) !== commits) {
          throw Object.assign(new Error("another commit came first"), {
            code: "transaction_conflict",
          });
        }
        for (const { table, id, row } of puts) tx.upsert(app[table], id, row);
      });
    // A serializable transaction is done once the store's authority has accepted it.
    return whileConnected(db, () => write().then((result) => result.wait()));
  },
};

parentPort.on("message", async ({ call, method, args }) => {
  try {
    parentPort.postMessage({ call, value: await methods[method](...args) });
  } catch ({ message, code }) {
    parentPort.postMessage({ call, error: { message, code } });
  }
});
