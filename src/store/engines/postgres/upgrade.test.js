import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import {
  lacksPostgres,
  PASSWORD,
  startPostgres,
  straightAt,
} from "../../../../test/support/postgres.js";
import { startProxy } from "../../../../test/support/postgres-proxy.js";
import { FIRST_RELEASE } from "../../../../test/support/sqlite-format-1.js";
import { refusal } from "../../../../test/support/store.js";
import { sha256 } from "../../../base/hash.ts";
import { readAll } from "../../log/conformance/inspect.ts";
import { batchOf, entry, fullBatch, times } from "../../log/conformance/samples.ts";
import { openPostgresLog } from "./log.ts";

// More than one page of rows, and content too large to be shortened.
const MORE = `
  INSERT INTO countersign.entries
    SELECT head + n, encode(sha256(int4send(n)), 'hex'), encode(sha256(int4send(-n)), 'hex'), body,
      signatures, NULL, now(), batch
    FROM countersign.entries, (SELECT max(position) AS head FROM countersign.entries) AS last,
      generate_series(1, 1100) AS n WHERE position = 1;
  INSERT INTO countersign.contents SELECT encode(sha256(bytes), 'hex'), bytes
    FROM convert_to(repeat('{"id":1}', 5000), 'UTF8') AS bytes;
  INSERT INTO countersign.later_signatures VALUES (2, 'a later one');
  INSERT INTO countersign.tags VALUES ('no hash', 3)`;

/** As the first release's manual has them. */
const GRANTS = `
  GRANT USAGE ON SCHEMA countersign TO reviewer;
  GRANT SELECT ON ALL TABLES IN SCHEMA countersign TO reviewer;
  GRANT INSERT ON countersign.entries, countersign.later_signatures TO reviewer;
  GRANT INSERT, UPDATE ON countersign.tags, countersign.cursors, countersign.leases TO reviewer;
  GRANT INSERT, TRUNCATE ON countersign.contents TO reviewer`;

let server;
const as = (role, url) => url.replace("owner", role);
const versionOf = async (url) =>
  (await straightAt(url, "SELECT version FROM countersign.format"))[0].version;

async function open(url, report) {
  const log = await openPostgresLog(url, report);
  onTestFinished(() => log.close());
  return log;
}

/** It belongs to `keeper`, who is no superuser. */
async function databaseOfFormat1() {
  const url = await server.newDatabase("OWNER keeper");
  const dump = readFileSync(join(FIRST_RELEASE, "postgres.sql"), "utf8");
  await straightAt(as("keeper", url), `${dump}; ${MORE}`);
  return url;
}

/** All that it holds, read with none of the engine's code. */
async function holdingsOf(url) {
  const entries = await straightAt(
    url,
    `SELECT position::int, id, key, body, arrival, recorded_at, signatures ||
       (SELECT coalesce(jsonb_agg(signature), '[]') FROM countersign.later_signatures AS later
        WHERE later.position = entries.position) AS signatures
     FROM countersign.entries ORDER BY position`,
  );
  return {
    entries: entries.map(({ position, id, key, body, signatures, arrival, recorded_at }) => ({
      position,
      id,
      key,
      body,
      signatures,
      recordedAt: recorded_at.toISOString(),
      ...(arrival !== null && { arrival }),
    })),
    contents: await straightAt(url, "SELECT hash FROM countersign.contents ORDER BY hash"),
    tags: await straightAt(url, "SELECT tag, position::int FROM countersign.tags ORDER BY tag"),
  };
}

async function expectWhole(log, { entries, contents, tags }) {
  expect(await readAll(log)).toEqual(entries);
  const stored = await Promise.all(contents.map(({ hash }) => log.getContent(hash)));
  expect(stored.map((bytes) => ({ hash: sha256(bytes) }))).toEqual(contents);
  for (const { tag, position } of tags) {
    const guarded = (after) => refusal(log.append({ entries: [], guard: { tags: [tag], after } }));
    expect([await guarded(position - 1), await guarded(position)]).toEqual([
      "GUARD_FAILED",
      "not refused",
    ]);
  }
}

describe.skipIf(lacksPostgres)("a PostgreSQL database of format 1", () => {
  beforeAll(async () => {
    server = await startPostgres();
    const role = (name) => `CREATE ROLE ${name} LOGIN PASSWORD '${PASSWORD}';`;
    await straightAt(await server.newDatabase(), role("keeper") + role("reviewer"));
  });
  afterAll(() => server?.remove());

  test("is upgraded once by processes that open it together, whole and smaller", async () => {
    const url = await databaseOfFormat1();
    const size = async () =>
      (await straightAt(url, "SELECT pg_total_relation_size('countersign.entries')::int AS n"))[0]
        .n;
    const [held, before, report] = [await holdingsOf(url), await size(), vi.fn()];
    const [log] = await Promise.all(times(3, () => open(url, report)));
    expect(report.mock.calls.filter(([, kind]) => !kind)).toHaveLength(1);
    await expectWhole(log, held);
    expect(await size()).toBeLessThan(before * 0.6);
  });

  test("is left to its owner, and then gives each role the rights that it had", async () => {
    const url = await databaseOfFormat1();
    await straightAt(url, GRANTS);
    await expect(open(as("reviewer", url))).rejects.toMatchObject({
      code: "MIGRATION_FAILED",
      hint: expect.stringContaining("owner"),
    });
    expect(await versionOf(url)).toBe(1);

    await open(url);
    for (const role of ["keeper", "reviewer"]) {
      const [log, batch] = [await open(as(role, url)), fullBatch(role, 2)];
      expect(await log.append(batch)).toMatchObject([{ created: true }, { created: true }]);
      await log.dropContent([batch.contents[0].hash]);
    }
    for (const table of ["countersign.entries", "countersign.templates"]) {
      for (const sql of [`DELETE FROM ${table}`, `ALTER TABLE ${table} DISABLE TRIGGER USER`]) {
        await expect(straightAt(as("reviewer", url), sql)).rejects.toMatchObject({ code: "42501" });
      }
      await expect(straightAt(url, `DELETE FROM ${table}`)).rejects.toThrow("append-only");
    }
  });

  test("loses nothing when the connection is cut or the disk is full, at any step", async () => {
    const url = await databaseOfFormat1();
    const held = await holdingsOf(url);
    const proxy = await startProxy(url);
    for (const step of [
      "RENAME TO",
      "jsonb_to_recordset",
      "CLOSE old",
      "$2::bigint",
      "DROP TABLE",
    ]) {
      proxy.dropAt(step, "request", () => {});
      expect(await refusal(open(proxy.url)), step).toBe("STORE_UNREACHABLE");
    }
    await straightAt(
      url,
      `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
       CREATE TRIGGER no_room BEFORE UPDATE ON countersign.format EXECUTE FUNCTION no_room()`,
    );
    expect(await refusal(open(url))).toBe("DISK_FULL");
    await straightAt(url, "DROP FUNCTION no_room CASCADE");
    expect([await versionOf(url), await holdingsOf(url)]).toEqual([1, held]);
    await expectWhole(await open(url), held);
  });

  test("keeps the first release's write that is under way, and refuses its next", async () => {
    const url = await databaseOfFormat1();
    const old = new pg.Client(url);
    await old.connect();
    onTestFinished(() => old.end());
    const append = (name) => {
      const batch = { ...batchOf(entry(name)), contents: [], reusesKey: false };
      const sent = [{ ...batch, token: crypto.randomUUID(), keepConflicts: false }];
      return old.query("SELECT countersign.append($1, $2, $3)", [1, JSON.stringify(sent), ""]);
    };
    const waiting = (count) =>
      expect
        .poll(() => straightAt(url, "SELECT FROM pg_locks WHERE NOT granted"))
        .toHaveLength(count);

    await old.query("BEGIN");
    await append("under way");
    const opening = open(url);
    await waiting(1);
    await old.query("COMMIT");
    await expect(append("too late")).rejects.toThrow(/newer format|does not exist/);
    const log = await opening;
    expect((await readAll(log)).at(-1)).toMatchObject({ body: entry("under way").body });
    // Its reads fail too, where they would otherwise find nothing.
    for (const sql of ["bytes FROM countersign.contents", "body FROM countersign.entries"])
      await expect(old.query(`SELECT ${sql}`)).rejects.toThrow("does not exist");
  });
});
