import { createRequire } from "node:module";
import { onTestFinished, vi } from "vitest";
import {
  canReachServers,
  parseAddress,
  SECRET_VARIABLE,
} from "../../src/store/engines/jazz/address.ts";
import { Database } from "../../src/store/engines/jazz/database.ts";
import { definition, rowId } from "../../src/store/engines/jazz/tables.ts";
import { findJazz } from "../../src/store/engines/jazz/thread.ts";
import { homePath } from "../../src/store/workspace/home.ts";
import { scratchFolder } from "./folders.js";
import { open } from "./jazz-log.js";
import { freePort } from "./ports.js";
import { bundleSource } from "./source.js";

export const SECRET = "an-admin-secret-for-one-test-server";

/** For `skipIf`. In CI nothing is skipped, so a missing Jazz or an old Node fails there. */
export const lacksJazz = !isInstalled() && !process.env.CI;
export const lacksJazzServer = !(isInstalled() && canReachServers()) && !process.env.CI;
if (lacksJazzServer) {
  process.stderr.write("Skipped Jazz tests: they need jazz-tools, and its server Node 22.18.\n");
}

function isInstalled() {
  try {
    return Boolean(findJazz(homePath("engines")));
  } catch {
    return false;
  }
}

export const load = (part) => createRequire(findJazz(homePath("engines")))(`jazz-tools/${part}`);

/** A real Jazz server on loopback, until the test ends. Its secret is put in the environment. */
export async function startJazzServer() {
  const options = { host: "127.0.0.1", port: await freePort(), dataDir: scratchFolder() };
  const launch = (appId) =>
    load("dev").startLocalJazzServer({ ...options, appId, adminSecret: SECRET });
  let running = await launch();
  onTestFinished(() => running.stop());
  process.env[SECRET_VARIABLE] = SECRET;
  return {
    address: `jazz:${running.url}/${running.appId}`,
    stop: () => running.stop(),
    async start() {
      running = await launch(running.appId);
    },
  };
}

/** Runs `work` with Jazz's own API on a store, as any program could. */
export async function straightAt(place, work, permissions = definition.permissions) {
  const quiet = ["info", "warn"].map((level) => vi.spyOn(console, level).mockReturnValue());
  const { createJazz, remote, sqlite } = load("backend");
  const app = load("testing").testApp(definition.app);
  const { store: where } = parseAddress(place);
  const store = where.url ? remote(where) : sqlite(where);
  const jazz = await createJazz({ app, permissions, store }).ready();
  try {
    return await work(jazz.db, app);
  } finally {
    await jazz.close();
    for (const spy of quiet) spy.mockRestore();
  }
}

/** The conformance engine for stores in folders. */
export async function jazzEngine() {
  return {
    open,
    moduleUrl: await bundleSource("test/support/jazz-log.js"),
    newPlace: () => `jazz:${scratchFolder()}`,
    oneProcessPerStore: true,

    tamper: (place, how, position) =>
      straightAt(place, async (db, { entries }) => {
        const { id: _, ...row } = await db.one(entries.where({ position }));
        const id = rowId("entries", row.name);
        const write = {
          update: () => db.update(entries, id, { body: Buffer.from("forged") }),
          delete: () => db.delete(entries, id),
          replace: () => db.upsert(entries, id, { ...row, body: Buffer.from("forged") }),
        }[how]();
        const [outcome] = await Promise.allSettled([write.wait({ tier: "global" })]);
        return outcome.status === "rejected";
      }),

    /** A step is a row of the commit, which is spoilt so that Jazz fails on reaching it. */
    async failAtStep(_place, step, write) {
      const { commit } = Database.prototype;
      let isStruck = false;
      const spy = vi.spyOn(Database.prototype, "commit").mockImplementation(function (seen, puts) {
        isStruck = step <= puts.length;
        const spoil = (put) => ({ ...put, row: { ...put.row, noSuchColumn: 1 } });
        return commit.call(
          this,
          seen,
          isStruck ? puts.with(step - 1, spoil(puts[step - 1])) : puts,
        );
      });
      await write();
      spy.mockRestore();
      return isStruck;
    },
  };
}
