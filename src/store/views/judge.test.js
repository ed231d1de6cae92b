import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openBranch } from "../../../test/support/rounds.js";
import { tamperWith } from "../../../test/support/sqlite-engine.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { sealEvent } from "../ledger/event.ts";

/** Edits an event in the ledger's file. With `rehash` only its signature gives that away. */
async function edit({ workspace }, id, changes, { rehash = false, signed = true }) {
  const body = JSON.parse((await workspace.ledger.log.findById(id)).body);
  const edited = { ...body, payload: { ...body.payload, ...changes } };
  const { id: newId, ...sealed } = rehash ? sealEvent(edited) : { id, ...edited };
  await tamperWith(
    workspace.place.store,
    "UPDATE entries SET id = ?, body = ?, signatures = iif(?, signatures, '[]') WHERE id = ?",
    newId,
    JSON.stringify(sealed),
    Number(signed),
    id,
  );
}

const EDITS = [
  ["in place", {}],
  ["and stripped of its signature", { signed: false }],
  ["and hashed anew", { rehash: true }],
];

test.for(EDITS)("a rejection edited to accepted %s never counts", async ([, how]) => {
  const branch = await openBranch();
  const { repo, person, agent } = branch;
  const proposed = await branch.propose({ "b.txt": "B\n" });
  const { decisionId } = await branch.decide(proposed, "rejected");
  await agent("comment", { proposal: proposed.proposalId, message: "A pity" });
  await person("inbox");
  await edit(branch, decisionId, { value: "accepted" }, how);
  await person("rebuild");

  const shown = await person("proposal", { id: proposed.proposalId });
  expect(shown).toMatchObject({ status: "open", unverified: { length: 1 } });
  expect(await refusal(agent("land", { proposal: proposed.proposalId }))).toBe("NOT_ACCEPTED");
  repo.commit();
  expect(await agent("gate", { range: "main..HEAD" })).toMatchObject({ ok: false });
  // A change of trust judges every discounted event again.
  await person("trust.set", { requireEnrolled: true });
  await person("inbox");
  await person("trust.set", { requireEnrolled: false });
  expect(await agent("gate", { range: "main..HEAD" })).toMatchObject({ ok: false });
});

test.for(EDITS)("a failed check edited to passed %s never counts", async ([, how]) => {
  const branch = await openBranch();
  const proposed = await branch.propose({ "b.txt": "B\n" });
  const command = [process.execPath, "-e", "process.exit(1)"];
  const { checkId } = await branch.agent("check", {
    proposal: proposed.proposalId,
    name: "tests",
    command,
  });
  await branch.decide(proposed, "accepted");
  branch.repo.commit();
  await edit(branch, checkId, { exitCode: 0 }, how);
  rmSync(join(branch.workspace.place.store, "views.sqlite"));
  const { agent } = await openTestStore(branch.repo.root);
  const gate = async (input) => (await agent("gate", { range: "main..HEAD", ...input })).ok;
  expect([await gate(), await gate({ requireChecks: ["tests"] })]).toEqual([true, false]);
});

test("an accepted revision whose change is swapped covers nothing", async () => {
  const branch = await openBranch();
  const accepted = await branch.propose({ "b.txt": "B\n" });
  await branch.decide(accepted, "accepted");
  const other = await branch.propose({ "b.txt": "Unread\n" }, { new: true });
  const { change, objectId } = (await branch.workspace.ledger.findById(other.revisionId)).payload;
  await edit(branch, accepted.revisionId, { change, objectId }, {});
  await branch.person("rebuild");
  branch.repo.commit();
  expect(await branch.agent("gate", { range: "main..HEAD" })).toMatchObject({ ok: false });
});
