import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { PERSON } from "../../../test/support/cli.js";
import { repository } from "../../../test/support/folders.js";
import { openBranch } from "../../../test/support/rounds.js";
import { tamperWith } from "../../../test/support/sqlite-engine.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { program } from "../../base/program.ts";
import { link } from "../../doors/places/family.ts";
import { sealEvent } from "../ledger/event.ts";

const { version } = program;
beforeEach(() => void (program.version = "0.2.0"));
afterEach(() => void (program.version = version));

/** Edits an event in the ledger's file. With `rehash` only its signature gives that away. */
async function edit({ workspace }, id, changes, { rehash = false, signed = true }) {
  const body = JSON.parse((await workspace.ledger.log.findById(id)).body);
  const edited = { ...body, payload: { ...body.payload, ...changes } };
  const { id: newId, ...sealed } = rehash ? sealEvent(edited) : { id, ...edited };
  if (!signed) sealed.writer = { ...sealed.writer, version: "0.1.0" };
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
  ["and hashed anew, with no signature", { rehash: true, signed: false }],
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
  expect((await person("verify")).ok).toBe(false);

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

test("what 0.1.0 wrote unsigned counts, also behind later events in a family's store", async () => {
  program.version = "0.1.0";
  const branch = await openBranch();
  const proposed = await branch.propose({ "b.txt": "B\n" });
  const { decisionId } = await branch.decide(proposed, "accepted");
  await edit(branch, decisionId, {}, { signed: false });
  program.version = "0.2.0";
  await branch.person("doc.new", { title: "Later", body: "Text" });
  await branch.person("rebuild");
  const statusIn = async ({ person }) =>
    (await person("proposal", { id: proposed.proposalId })).status;
  expect(await statusIn(branch)).toBe("accepted");

  const other = repository({ "a.txt": "a\n" });
  await (await openTestStore(other.root)).person("doc.new", { title: "Other", body: "Text" });
  for (const cwd of [other.root, branch.repo.root]) await link({ cwd, actor: PERSON }, "old", {});
  expect(await statusIn(await openTestStore(other.root))).toBe("accepted");
});
