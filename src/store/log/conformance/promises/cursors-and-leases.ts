import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lease, Log } from "../../port.ts";
import { extentOf, soleWinner } from "../inspect.ts";
import { fullBatch } from "../samples.ts";
import { type Attempt, alone, racing } from "../trial.ts";

const HOUR_MS = 3_600_000;
const MOMENT_MS = 1;
const ROUNDS = 10;
const lost = { code: "LEASE_LOST" };

/** Takes the lease on "pull", waiting for an earlier one to expire. */
async function take(log: Log, holder: string, ttlMs: number): Promise<Lease> {
  for (let tries = 0; tries < 500; tries++) {
    const lease = await log.acquireLease("pull", holder, ttlMs);
    if (lease) return lease;
    await sleep(10);
  }
  return assert.fail(`${holder} was never granted the lease`);
}

export const cursorsAndLeases: Attempt[] = [
  alone("held leases are listed by prefix, without the released", async (log) => {
    const held = await log.acquireLease("a%/1", "one", 60_000);
    const released = await log.acquireLease("a%/2", "two", 60_000);
    await log.acquireLease("ab/1", "three", 60_000);
    if (released) await log.releaseLease(released);
    assert.deepEqual(await log.heldLeases("a%/"), [held]);
  }),

  alone("a cursor moves either way, alone, and adds no entry", async (log) => {
    assert.equal(await log.getCursor("inbox"), undefined);
    await log.append({ entries: [], cursor: { name: "other", value: "still" } });
    for (const value of ["9", "2", "", '{"page":"größe"}']) {
      assert.deepEqual(await log.append({ entries: [], cursor: { name: "inbox", value } }), []);
      assert.equal(await log.getCursor("inbox"), value);
    }
    assert.equal(await log.getCursor("other"), "still");
    assert.equal(await log.head(), 0);
  }),

  alone("a cursor moves past entries that were all stored already", async (log) => {
    const batch = fullBatch("pull", 2);
    await log.append(batch);
    await log.append({ ...batch, cursor: { name: "pull", value: "further" } });
    assert.equal(await log.getCursor("pull"), "further");
  }),

  alone("a lease shuts others out, even after a reopening", async (log, { open }) => {
    const lease = await take(log, "first", HOUR_MS);
    await log.close();
    const reopened = await open();
    assert.equal(await reopened.acquireLease("pull", "second", HOUR_MS), undefined);
    assert.ok(await reopened.acquireLease("push", "second", HOUR_MS));
    assert.deepEqual(await reopened.acquireLease("pull", "first", HOUR_MS), lease);
    assert.equal(await reopened.head(), 0);
  }),

  alone("renewing extends a lease", async (log) => {
    await take(log, "first", MOMENT_MS);
    await take(log, "first", HOUR_MS);
    await sleep(10 * MOMENT_MS);
    assert.equal(await log.acquireLease("pull", "second", HOUR_MS), undefined);
  }),

  alone("an expired lease is taken over, and its old holder is fenced out", async (log) => {
    const old = await take(log, "first", MOMENT_MS);
    const lease = await take(log, "second", HOUR_MS);
    assert.ok(lease.fence > old.fence, "the fence must rise");

    const batch = fullBatch("pull", 2);
    await assert.rejects(log.append({ ...batch, lease: old }), lost);
    assert.equal(await extentOf(log, batch), "nothing");
    await log.releaseLease(old);
    assert.equal(await log.acquireLease("pull", "first", HOUR_MS), undefined);
    await log.append({ ...batch, lease });
    assert.equal(await extentOf(log, batch), "all");
  }),

  alone("a released lease stays dead, even when its holder takes a new one", async (log) => {
    const old = await take(log, "first", HOUR_MS);
    await log.releaseLease(old);
    await assert.rejects(log.append({ entries: [], lease: old }), lost);
    assert.ok((await take(log, "first", HOUR_MS)).fence > old.fence, "the fence must rise");
    await assert.rejects(log.append({ entries: [], lease: old }), lost);
  }),

  ...racing("of rivals for a lease, one gets it", async (rivals, log) => {
    for (let round = 0; round < ROUNDS; round++) {
      const grants = await Promise.all(
        rivals.map((rival, n) => rival.acquireLease("pull", `rival ${n}`, HOUR_MS)),
      );
      soleWinner(grants);
      for (const lease of grants) if (lease) await log.releaseLease(lease);
    }
  }),
];
