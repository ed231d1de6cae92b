import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../../../test/support/ports.js";
import {
  lacksPostgres,
  PASSWORD,
  startPostgres,
  straightAt,
} from "../../../../test/support/postgres.js";
import { startProxy } from "../../../../test/support/postgres-proxy.js";
import { extentOf, idsOf, readAll } from "../../log/conformance/inspect.ts";
import { batchOf, content, entry, fullBatch, times } from "../../log/conformance/samples.ts";
import { Database } from "./database.ts";
import { openPostgresLog } from "./log.ts";

const never = new AbortController().signal;
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
let server;

async function open(url) {
  const log = await openPostgresLog(url);
  onTestFinished(() => log.close());
  return log;
}

async function newStore() {
  const url = await server.newDatabase();
  return { url, log: await open(url) };
}

function spyOnDatabase(method) {
  const spy = vi.spyOn(Database.prototype, method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** A session of another program, which stays open. */
async function session(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(sql);
  return client;
}

describe.skipIf(lacksPostgres)("a PostgreSQL store", () => {
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.remove());

  test("writers that wait together share a commit, and a faulty one fails alone", async () => {
    const { url, log } = await newStore();
    await Promise.all(times(20, (n) => log.append(batchOf(entry(`${n}`)))));
    const commits = await straightAt(url, "SELECT DISTINCT xmin::text FROM countersign.entries");
    expect(commits).toHaveLength(1);

    const entries = [entry("before"), entry("faulty", { body: "\0" }), entry("after")];
    const outcomes = await Promise.allSettled(entries.map((it) => log.append(batchOf(it))));
    expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect((await log.read(20, 5)).map(({ position }) => position)).toEqual([21, 22]);
  });

  test("a tag that a batch repeats stands at the last entry that carries it", async () => {
    const { log } = await newStore();
    await log.append(batchOf(...fullBatch("plan", 3).entries, entry("untagged")));
    const readAt = (after) => log.append({ entries: [], guard: { tags: ["plan"], after } });
    await expect(readAt(2)).rejects.toMatchObject({ code: "GUARD_FAILED" });
    await expect(readAt(3)).resolves.toEqual([]);
  });

  test("content that is asked for at once comes in one query", async () => {
    const { log } = await newStore();
    const contents = times(300, (n) => content(`comment ${n}`));
    await log.putContent(contents.slice(1));
    const reads = spyOnDatabase("read");
    const found = await Promise.all(contents.map(({ hash }) => log.getContent(hash)));
    expect(found).toEqual([undefined, ...contents.slice(1).map(({ bytes }) => bytes)]);
    expect(reads).toHaveBeenCalledOnce();
  });

  test("TRUNCATE is refused, and so is a session that switches triggers off", async () => {
    const { url, log } = await newStore();
    for (const signature of ["a", "b"]) {
      await log.append(batchOf(entry("signed", { signatures: [signature] })));
    }
    for (const table of ["entries", "templates", "later_signatures"]) {
      for (const sql of ["TRUNCATE", "SET session_replication_role = replica; DELETE FROM"]) {
        await expect(straightAt(url, `${sql} countersign.${table}`)).rejects.toThrow("append-only");
      }
    }
    expect(await readAll(log)).toMatchObject([{ signatures: ["a", "b"] }]);
  });

  test("the database's own defaults weaken neither races nor durability", async () => {
    const url = await server.newDatabase();
    const alter = `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET`;
    await straightAt(url, `${alter} default_transaction_isolation = 'repeatable read'`);
    await straightAt(url, `${alter} synchronous_commit = off`);
    const logs = await Promise.all(times(4, () => open(url)));
    const durable = "CHECK (current_setting('synchronous_commit') = 'on')";
    await straightAt(url, `ALTER TABLE countersign.entries ADD ${durable}`);
    for (let round = 0; round < 10; round++) {
      await Promise.all(logs.map((log, n) => log.append(batchOf(entry(`${round} ${n}`)))));
    }
    expect(await logs[0].head()).toBe(40);
  });

  test.for(["request", "answer"])("a commit whose %s is lost is stored once", async (lost) => {
    const { url, log: direct } = await newStore();
    const proxy = await startProxy(url);
    const log = await open(proxy.url);
    const known = entry("known");
    await log.append(batchOf(known));
    const lease = await log.acquireLease("pull", "first", 60_000);
    const batch = fullBatch("pull", 2);

    // Where the first try took effect, the second must not be judged by what happened since.
    proxy.dropAt("pull part 0", lost, () => lost === "answer" && direct.releaseLease(lease));
    const guard = { tags: ["pull"], after: 1 };
    expect(
      await log.append({ ...batch, entries: [known, ...batch.entries], guard, lease }),
    ).toEqual([
      { position: 1, created: false },
      { position: 2, created: true },
      { position: 3, created: true },
    ]);
    expect(proxy.drops).toBe(1);
    expect([await direct.head(), await extentOf(direct, batch)]).toEqual([3, "all"]);
  });

  test("writers and a waiting reader carry on through a crash and a restart", async () => {
    const { url, log } = await newStore();
    const reader = await open(url);
    const acknowledged = [];
    let isWriting = true;
    const writers = times(3, async (writer) => {
      for (let n = 0; isWriting; n++) {
        const sent = entry(`${writer} ${n}`);
        const [result] = await log.append(batchOf(sent));
        acknowledged.push({ id: sent.id, ...result });
      }
    });
    for (const mode of ["immediate", "fast"]) {
      await server.stop(mode);
      const waiting = reader.changed(acknowledged.length + 20, never);
      await server.start();
      await waiting;
    }
    isWriting = false;
    await Promise.all(writers);

    const stored = await readAll(reader);
    expect(acknowledged.length).toBeGreaterThan(40);
    expect(acknowledged).toEqual(
      stored.map(({ id }, n) => ({ id, position: n + 1, created: true })),
    );
  });

  describe("a waiting reader", () => {
    const listeners = (url) =>
      straightAt(
        url,
        `SELECT pid FROM pg_stat_activity
         WHERE datname = current_database() AND query ^@ 'LISTEN' AND state = 'idle'`,
      );

    /** Starts to wait, with a poll that runs only when told to, and lets the first looks pass. */
    async function waitingReader() {
      const { url, log } = await newStore();
      const intervals = vi.spyOn(globalThis, "setInterval").mockImplementationOnce(() => undefined);
      const polls = spyOnDatabase("tryRead");
      const woken = log.changed(0, never);
      const [[poll]] = intervals.mock.calls;
      intervals.mockRestore();
      await eventually(() => expect(polls).toHaveResolvedTimes(2));
      return { url, woken, poll };
    }

    test("is woken by a notification, also after its listener was cut off", async () => {
      const { url, woken, poll } = await waitingReader();
      const [{ pid }] = await listeners(url);
      await straightAt(url, "SELECT pg_terminate_backend($1, 60000)", [pid]);
      await eventually(async () => {
        poll();
        expect(await listeners(url)).toHaveLength(1);
      });
      await (await open(url)).append(batchOf(entry("news")));
      await expect(woken).resolves.toBeUndefined();
    });

    test("finds by its poll what no notification told", async () => {
      const { url, woken, poll } = await waitingReader();
      const row = "1, now(), gen_random_uuid(), 1, 1, 'id', 'key', '', '', NULL";
      await straightAt(url, `INSERT INTO countersign.entries VALUES (${row})`);
      poll();
      await expect(woken).resolves.toBeUndefined();
    });
  });

  test("a lease runs by the database's clock, whatever a client's says", async () => {
    const { url, log } = await newStore();
    const lease = await log.acquireLease("pull", "first", 60_000);
    vi.setSystemTime("2999-01-01");
    onTestFinished(() => vi.useRealTimers());
    expect(await log.acquireLease("pull", "second", 60_000)).toBeUndefined();
    expect(await log.heldLeases("")).toEqual([lease]);
    await straightAt(url, "UPDATE countersign.leases SET expires_at = now()");
    expect(await log.acquireLease("pull", "second", 60_000)).toMatchObject({ fence: 2 });
  });

  test("dropped content leaves the database's files, even under an older snapshot", async () => {
    const { url, log } = await newStore();
    const word = randomBytes(16).toString("hex");
    const secrets = [word, word + randomBytes(20_000).toString("base64")].map(content);
    const kept = times(3, (n) => content(`kept ${n}`));
    await log.putContent([...secrets, ...kept]);
    const sql = "SELECT oid::text FROM pg_database WHERE datname = current_database()";
    const folder = join(server.data, "base", (await straightAt(url, sql))[0].oid);
    const filesWithWord = async () => {
      await straightAt(url, "CHECKPOINT");
      return readdirSync(folder).filter((file) => readFileSync(join(folder, file)).includes(word));
    };
    await straightAt(url, "ANALYZE countersign.contents");
    expect(await filesWithWord()).toHaveLength(2);

    await session(url, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    let isDropping = true;
    const dropped = log.dropContent(secrets.map(({ hash }) => hash));
    void dropped.finally(() => (isDropping = false));
    while (isDropping) expect(await log.getContent(kept[0].hash)).toEqual(kept[0].bytes);
    await dropped;
    expect(await filesWithWord()).toEqual([]);
  });

  test("a newer schema can be read, and refuses every write", async () => {
    const { url, log: opened } = await newStore();
    const batch = fullBatch("old", 1);
    await opened.append(batch);
    const lease = await opened.acquireLease("pull", "first", 60_000);
    await straightAt(url, "UPDATE countersign.format SET version = version + 1");
    const newer = { code: "NEWER_FORMAT" };
    for (const log of [opened, await open(url)]) {
      for (const write of [
        () => log.append(batchOf(entry("new"))),
        () => log.putContent([content("new")]),
        () => log.dropContent([batch.contents[0].hash]),
        () => log.acquireLease("push", "first", 60_000),
        () => log.releaseLease(lease),
      ]) {
        await expect(write()).rejects.toMatchObject(newer);
      }
      expect(await extentOf(log, batch)).toBe("all");
    }
    await straightAt(url, "ALTER TABLE countersign.entries RENAME body_digits TO renamed");
    await expect(opened.read(0, 1)).rejects.toMatchObject(newer);
  });

  test("a user needs only the grants that the manual lists", async () => {
    const { url } = await newStore();
    await straightAt(url, `CREATE ROLE reviewer LOGIN PASSWORD '${PASSWORD}'`);
    const log = await open(url.replace("owner", "reviewer"));
    await expect(log.head()).rejects.toMatchObject({ code: "STORE_DENIED" });

    const manual = readFileSync(new URL("../../../../docs/engines.md", import.meta.url), "utf8");
    await straightAt(url, /```sql\n([^`]+)/.exec(manual)[1]);
    const batch = fullBatch("granted", 2);
    await log.append({ ...batch, lease: await log.acquireLease("pull", "first", 60_000) });
    await log.append(batchOf({ ...batch.entries[0], signatures: ["another"] }));
    await log.dropContent([batch.contents[0].hash]);
    expect(idsOf(await readAll(log))).toEqual(idsOf(batch.entries));
  });

  test("an address that cannot work says why, and never shows its password", async () => {
    const url = await server.newDatabase();
    const latin = await server.newDatabase("ENCODING LATIN1 TEMPLATE template0");
    for (const [address, code, cause] of [
      [url.replace(PASSWORD, `${PASSWORD}s`), "STORE_DENIED", "password authentication failed"],
      [url.replace(`:${PASSWORD}`, ""), "STORE_DENIED", "sign this user in"],
      [`${url}_gone`, "NOT_FOUND", "does not exist"],
      [url.replace(/:\d+\//, `:${await freePort()}/`), "STORE_UNREACHABLE", "ECONNREFUSED"],
      [`${url}?sslmode=verify-full`, "STORE_UNREACHABLE", "does not support SSL"],
      [`${url}?sslrootcert=${server.data}/none.pem`, "INVALID_INPUT", "cannot be read"],
      [latin, "INVALID_INPUT", "LATIN1"],
      ...["/", "?", "#"].map((mark) => [
        url.replace(PASSWORD, `5432${mark}${PASSWORD}`),
        "INVALID_INPUT",
        "malformed",
      ]),
      [url.replace(/:\d+\//, ":port/"), "INVALID_INPUT", "malformed"],
      [url.replace("//", ""), "INVALID_INPUT", "malformed"],
    ]) {
      const error = await openPostgresLog(address).catch((refusal) => refusal);
      expect(error, cause).toMatchObject({ code, message: expect.stringContaining(cause) });
      expect(inspect(error, { depth: null })).not.toContain(PASSWORD);
    }
  });

  test("`sslmode=require` encrypts without checking the certificate, as in libpq", async () => {
    const url = await server.newDatabase();
    const outcome = (address) =>
      openPostgresLog(address).then(
        (log) => log.close().then(() => "opened"),
        (refusal) => refusal.message,
      );
    expect(await outcome(`${url}?sslmode=require`)).toMatch(/does not support SSL/);
    await server.offerTls();
    await expect.poll(() => outcome(`${url}?sslmode=require`), { timeout: 20_000 }).toBe("opened");
    expect(await outcome(`${url}?sslmode=verify-full`)).toMatch(/self.signed/);
    vi.stubEnv("PGSSLMODE", "require");
    expect(await outcome(url)).toBe("opened");
  });

  test("a standby, or any database that takes no writes, is read and says so", async () => {
    const { url } = await newStore();
    const log = await open(`${url}?options=-c%20default_transaction_read_only%3Don`);
    expect(await log.head()).toBe(0);
    await expect(log.append(batchOf(entry("new")))).rejects.toMatchObject({
      code: "STORE_READ_ONLY",
    });
  });
});
