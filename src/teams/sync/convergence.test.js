import fc from "fast-check";
import { expect, test } from "vitest";
import { repository } from "../../../test/support/folders.js";
import { cutOffAt, newRemote } from "../../../test/support/replicas.js";
import { openTestStore } from "../../../test/support/store.js";

const SEED = Number(process.env.CONFORMANCE_SEED ?? 9);
const REFUSALS = ["STALE_BASE", "STALE_REVISION", "NOTHING_TO_PROPOSE"];

const pick = (items, n) => items[n % items.length];
const onProposal = (work) => async (store, n) => {
  const item = pick((await store.person("inbox")).items, n);
  if (item) await work(store, await store.person("proposal", { id: item.id }), n);
};
const decide = (value) =>
  onProposal((store, { revisions }, n) =>
    store.person("decide", { revision: pick(revisions, n).id, value, message: `Because ${n}` }),
  );

const work = {
  code(store, n) {
    store.repo.write({ "pay.js": `pay(${n % 3})\n` });
    return store.agent("propose");
  },
  async document(store, n, document) {
    const { versionId: base } = await store.person("doc.show", { document });
    await store.agent("doc.propose", { document, base, body: `Plan ${n}` });
  },
  state: (store, n) => store.agent("remember", { text: `The limit is ${n}` }),
  comment: onProposal((store, { id }, n) =>
    store.agent("comment", { proposal: id, message: `See ${n}` }),
  ),
  accept: decide("accepted"),
  reject: decide("rejected"),
  erase: onProposal((store, { id }) => store.person("erase", { id, field: "title" })),
};

const step = fc.record({
  replica: fc.nat(2),
  does: fc.constantFrom(...Object.keys(work), "accept", "accept", "sync", "sync", "sync", "sync"),
  n: fc.nat(1000),
  cutAt: fc.option(fc.integer({ min: 1, max: 6 }), { freq: 2, nil: Infinity }),
});

async function openReplica() {
  const repo = repository({ "pay.js": "pay()\n" });
  return { ...(await openTestStore(repo.root)), repo };
}

async function idsIn({ workspace }) {
  return (await workspace.ledger.log.read(0, 1000)).map(({ id }) => id).sort();
}

/** A rule of the loop may refuse a random step. Anything else is a fault. */
function allowRefusal(error) {
  if (!REFUSALS.includes(error.code)) throw error;
}

test("promise 9: three replicas agree after any offline work and any syncs, cut off or not", async () => {
  const steps = fc.array(step, { minLength: 30, maxLength: 30 });
  const property = fc.asyncProperty(steps, async (plan) => {
    const replicas = [await openReplica(), await openReplica(), await openReplica()];
    const stores = replicas.map(({ workspace }) => workspace.place.store);
    const hubs = [await newRemote.folder(), await newRemote.server(), await newRemote.git()];
    const { documentId } = await replicas[0].person("doc.new", { title: "Plan", body: "Plan" });
    for (const remote of stores.slice(1)) await replicas[0].person("sync", { remote });
    for (const [n, kind] of ["code", "document", "state"].entries())
      await work[kind](replicas[n], n, documentId);

    for (const { replica, does, n, cutAt } of plan) {
      const store = replicas[replica];
      const remote = pick([...hubs, ...stores.toSpliced(replica, 1)], n);
      if (does === "sync") await cutOffAt(cutAt, store, () => store.person("sync", { remote }));
      else await work[does](store, n, documentId).catch(allowRefusal);
    }

    const written = [...new Set((await Promise.all(replicas.map(idsIn))).flat())].sort();
    const remote = pick(hubs, plan[0].n);
    for (const store of [...replicas, replicas[0], replicas[1]]) {
      expect((await store.person("sync", { remote })).problems).toEqual([]);
    }
    const hashes = [];
    for (const store of replicas) {
      const { views, catalogue } = store.workspace;
      const { problems, eventSetHash } = await store.person("verify");
      expect(problems).toEqual([]);
      expect(await idsIn(store)).toEqual(written);
      hashes.push([eventSetHash, await views.hash(await (await catalogue()).views())]);
    }
    expect(hashes).toEqual([hashes[0], hashes[0], hashes[0]]);
  });
  await fc.assert(property, { seed: SEED, numRuns: 2, endOnFailure: true });
}, 300_000);
