import { dirname } from "node:path";
import { Worker } from "node:worker_threads";
import { limits } from "../../../base/limits.ts";
import { definition } from "./tables.ts";

// The thread only relays calls, so it is text: it then runs from source or from any bundle.
const RELAY = `
  const { parentPort, workerData } = require("node:worker_threads");
  const { manifest, definition, patienceMs } = workerData;
  for (const level of ["debug", "log", "info", "warn", "error"]) console[level] = () => {};
  const load = require("node:module").createRequire(manifest);
  const { createJazz, remote, sqlite } = load("jazz-tools/backend");
  // Jazz's one way to compile tables without generated files.
  const app = load("jazz-tools/testing").testApp(definition.app);
  const stores = new Map();

  // Without its server, Jazz either fails a call at once or waits for ever. Each is safe to repeat.
  const whileConnected = (db, work) => new Promise((resolve, reject) => {
    let isOver = false;
    const settle = (how) => (outcome) => {
      isOver = true;
      clearInterval(watch);
      how(outcome);
    };
    const watch = setInterval(() => {
      if (db.getSyncStatus().link.state !== "connected") settle(reject)(new Error("could not reach it"));
    }, patienceMs);
    const attempt = () => isOver || (async () => work())().then(settle(resolve), (error) => {
      if (error.message.includes("websocket closed")) setTimeout(attempt, 200);
      else settle(reject)(error);
    });
    attempt();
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
      const write = () => db.serializableTransaction(async (tx) => {
        const head = await tx.one(app.head.where({ id: headId }));
        if ((head?.commits ?? 0) !== commits) {
          throw Object.assign(new Error("another commit came first"), { code: "transaction_conflict" });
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
`;

export type Method = "open" | "close" | "select" | "put" | "commit";

interface Reply {
  call: number;
  value?: unknown;
  error?: { message: string };
}

export type Thread = <Result>(method: Method, ...args: unknown[]) => Promise<Result>;

let running: Thread | undefined;

/**
 * Jazz takes the process for its own: it prints to standard output, closes its stores on Ctrl-C and
 * takes telemetry addresses from the environment. A thread has a console and an environment of
 * its own, and gets no signals.
 */
export function jazzThread(manifest: string): Thread {
  return (running ??= start(manifest));
}

function start(manifest: string): Thread {
  // Jazz's native half reads this from the process, and else reports slow queries on standard error.
  process.env.JAZZ_SLOW_QUERY_MS ??= "0";
  const worker = new Worker(RELAY, {
    eval: true,
    execArgv: [],
    workerData: { manifest, definition, patienceMs: limits.lockWaitMs },
    // Otherwise Jazz compares these tables with those of any Jazz app in the working folder.
    env: { JAZZ_APP_DIR: dirname(manifest) },
  });
  const unanswered = new Map<number, (reply: Reply) => void>();
  let calls = 0;
  let crash: Error | undefined;

  const answer = (reply: Reply) => {
    unanswered.get(reply.call)?.(reply);
    unanswered.delete(reply.call);
    if (unanswered.size === 0) worker.unref();
  };
  worker.on("message", answer).on("error", (error) => {
    [crash, running] = [error, undefined];
    for (const call of unanswered.keys()) answer({ call, error });
  });

  return async <Result>(method: Method, ...args: unknown[]) => {
    if (crash) throw crash;
    const call = calls++;
    const { value, error } = await new Promise<Reply>((resolve) => {
      worker.postMessage({ call, method, args });
      unanswered.set(call, resolve);
      worker.ref();
    });
    if (error) throw Object.assign(new Error(error.message), error);
    return value as Result;
  };
}
