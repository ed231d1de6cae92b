import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PERSON } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { ACCEPT_ALL } from "../../../test/support/state.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { startWorkbench } from "../../doors/http/workbench.ts";
import { renderGated } from "../../kinds/code/landing/print.ts";
import { toEntry } from "../../store/ledger/event.ts";
import { verifyReceipt } from "../../upkeep/proof/receipt.ts";
import { ALLOWED_SIGNERS } from "../allowed-signers.ts";
import { PASSKEYS_FILE } from "../files.ts";

// One acceptance of a change to a.txt, and Chromium's assertions for it. `record.js` made them.
const fixture = fileURLToPath(new URL("../../../test/fixtures/passkey/", import.meta.url));
const recorded = JSON.parse(readFileSync(join(fixture, "recorded.json"), "utf8"));
const { genuine, unverified, otherDomain, onServer, otherPort } = recorded.signatures;

const settings = (fields) => ({
  [PASSKEYS_FILE]: JSON.stringify({ format: 1, project: recorded.project, ...fields }),
});
const signers = {
  [ALLOWED_SIGNERS]: `${PERSON} ${recorded.key}\n${PERSON} ${recorded.serverKey}\n`,
};
const REQUIRED = { ...signers, ...settings({ required: true }) };

/** A project with `files` on main, and a branch that makes the recorded change. */
async function openProject(files = REQUIRED) {
  const repo = repository({ "a.txt": "before\n", ...files });
  repo.git("switch", "--create", "topic");
  const store = await openTestStore(repo.root);
  const { workspace, agent, person } = store;
  /** Past every check, as a process that can write the store's files could. */
  async function attach(id, signature) {
    const { position, recordedAt, arrival, signatures, ...event } =
      await workspace.ledger.findById(id);
    await workspace.ledger.log.append({ entries: [toEntry(event, [], [signature])] });
  }
  return {
    ...store,
    repo,
    attach,
    async landRecorded(signature) {
      await person("import", { folder: join(fixture, "bundle") });
      if (signature) await attach(recorded.decisionId, signature);
      repo.write({ "a.txt": "after\n" });
      repo.commit();
    },
    async propose(contents) {
      repo.write(contents);
      return (await agent("propose")).revisionId;
    },
    /** With the person's name and key file, in a clone that pays no heed to the requirement. */
    async forge(revision) {
      const heedless = { ...workspace, passkeySigner: async () => undefined };
      const input = { revision, value: "accepted", message: "Forged" };
      return (await person("decide", input, { workspace: heedless })).decisionId;
    },
    gate(input) {
      workspace.trust.refresh();
      return agent("gate", { range: "main..HEAD", ...input });
    },
  };
}

test.each([
  ["the workbench", genuine],
  ["a shared server", onServer],
])(
  "an acceptance that was touched on %s passes the gate, with no other key",
  async (_, signature) => {
    const { landRecorded, gate } = await openProject();
    await landRecorded(signature);
    const gated = await gate({ requireEnrolled: true });
    expect(gated).toMatchObject({ ok: true, commits: [{ passkey: true }] });
    expect(renderGated(gated).join("\n")).toContain("with a passkey");
  },
);

test("the signature travels in a bundle and a receipt, each of a format that says so", async () => {
  const { landRecorded, person } = await openProject();
  await landRecorded(genuine);
  const folder = scratchFolder();
  await person("export", { folder });
  expect(JSON.parse(readFileSync(join(folder, "bundle.json"), "utf8")).version).toBe(2);

  const other = await openProject();
  await other.person("trust.set", { ref: "main" });
  expect(await other.person("import", { folder })).toMatchObject({ problems: [] });
  expect(await other.person("verify")).toMatchObject({ ok: true });
  expect(await other.person("event", { id: recorded.decisionId })).toMatchObject({
    counts: true,
    provenance: { signature: "valid", passkey: "valid" },
  });
  const receipt = await other.person("receipt", { decision: recorded.decisionId });
  expect(receipt.receipt).toBe(2);
  expect(await verifyReceipt(JSON.stringify(receipt))).toMatchObject({
    ok: true,
    decision: { signers: expect.arrayContaining([recorded.key]), project: recorded.project },
  });
});

describe("a gate that requires a passkey fails", () => {
  test.for(["rejected", "needs_changes"])(
    "a touched acceptance that became %s in a terminal, also if accepted again there",
    async (value) => {
      const { repo, person, landRecorded, gate } = await openProject({ ...signers, ...settings() });
      await person("trust.set", { ref: "main" });
      await landRecorded(genuine);
      const strict = { requirePasskey: true };
      expect((await gate(strict)).ok).toBe(true);
      const [{ revisionId: revision }] = (await gate(strict)).commits[0].revisions;
      const { decisionId } = await person("decide", { revision, value, overturn: true });
      const refused = { ok: false, commits: [{ objections: [decisionId] }] };
      expect(await gate(strict)).toMatchObject(refused);
      await person("decide", { revision, value: "accepted" });
      expect([(await gate()).ok, await gate(strict)]).toMatchObject([true, refused]);

      // CI knows no key of the terminal's.
      const folder = scratchFolder();
      await person("export", { folder });
      const clone = scratchFolder();
      repo.git("clone", "--branch", "topic", ".", clone);
      vi.stubEnv("COUNTERSIGN_HOME", scratchFolder());
      onTestFinished(() => vi.unstubAllEnvs());
      const ci = await openTestStore(clone);
      await ci.person("import", { folder });
      expect(await ci.agent("gate", { ...strict, range: "HEAD~..HEAD" })).toMatchObject(refused);
    },
  );

  test("a decision made with the person's name and enrolled key file", async () => {
    const { repo, person, propose, forge, gate } = await openProject({ ...signers, ...settings() });
    await person("key.enroll");
    repo.git("branch", "--force", "main", repo.commit());
    await forge(await propose({ "a.txt": "forged\n" }));
    repo.commit();
    expect(await gate({ requireEnrolled: true })).toMatchObject({
      ok: true,
      commits: [{ passkey: false }],
    });
    const gated = await gate({ requirePasskey: true });
    expect(gated.ok).toBe(false);
    expect(renderGated(gated).join("\n")).toContain("accepted without an enrolled passkey");
  });

  test("a decision made with the workbench's token", async () => {
    const { repo, workspace, propose, gate } = await openProject({ ...signers, ...settings() });
    const revision = await propose({ "a.txt": "forged\n" });
    const { origin, token, close } = await startWorkbench(workspace, PERSON);
    const response = await fetch(`${origin}/api/decide`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "idempotency-key": "one" },
      body: JSON.stringify({ revision, value: "accepted" }),
    });
    expect(await response.json().finally(close)).toMatchObject({ status: "accepted" });
    repo.commit();
    expect([(await gate()).ok, (await gate({ requirePasskey: true })).ok]).toEqual([true, false]);
  });

  test("an assertion moved to another decision", async () => {
    const { landRecorded, forge, attach, gate } = await openProject();
    await landRecorded();
    await attach(await forge(recorded.revisionId), genuine);
    expect((await gate()).ok).toBe(false);
  });

  test("an assertion moved to another revision", async () => {
    const { repo, landRecorded, propose, forge, attach, gate } = await openProject();
    await landRecorded(genuine);
    await attach(await forge(await propose({ "b.txt": "forged\n" })), genuine);
    repo.commit();
    expect((await gate()).commits).toMatchObject([{ covered: false }, { covered: true }]);
  });

  test.each([
    ["as it is", genuine],
    ["renamed", genuine.replace(`"${recorded.project}"`, '"another"')],
  ])("an assertion moved to another project with the same passkey, %s", async (_, signature) => {
    const another = settings({ required: true, project: "another" });
    const { landRecorded, gate } = await openProject({ ...signers, ...another });
    await landRecorded(signature);
    expect((await gate()).ok).toBe(false);
  });

  test.each([
    ["without user verification", unverified],
    ["from another domain", otherDomain],
    ["from another port of a shared server's host", otherPort],
  ])("an assertion %s", async (_, signature) => {
    const { landRecorded, person, gate } = await openProject();
    await landRecorded(signature);
    expect((await gate()).ok).toBe(false);
    expect((await person("verify")).problems).toMatchObject([{ code: "SIGNATURE_INVALID" }]);
  });

  test.each([
    ["enrolled by the change under review", {}],
    ["enrolled for someone else", { [ALLOWED_SIGNERS]: `other@example.com ${recorded.key}\n` }],
  ])("a passkey %s", async (_, files) => {
    const project = await openProject({ ...files, ...settings({ required: true }) });
    const { repo, person, landRecorded, gate } = project;
    repo.write(signers);
    repo.commit();
    await person("trust.set", { ref: "topic" });
    await landRecorded(genuine);
    expect((await gate()).commits).toMatchObject([{ covered: false }, { covered: false }]);
    expect((await gate({ range: "HEAD~..HEAD" })).ok).toBe(true);
  });

  test("a change that lifts the requirement", async () => {
    const { repo, person, propose, gate } = await openProject();
    await person("decide", { revision: await propose(settings()), value: "accepted" });
    repo.commit();
    expect((await gate()).ok).toBe(false);
  });

  test("a branch that starts from before the requirement", async () => {
    const { repo, propose, forge, gate } = await openProject({});
    await forge(await propose({ "a.txt": "forged\n" }));
    repo.commit();
    expect((await gate({ range: "main...HEAD" })).ok).toBe(true);
    repo.git("switch", "main");
    repo.write(REQUIRED);
    repo.commit();
    repo.git("switch", "topic");
    for (const range of ["main...HEAD", undefined]) expect((await gate({ range })).ok).toBe(false);
  });

  test.each([{ requierd: true }, { format: 2 }])(
    "anything, under settings with %j",
    async (odd) => {
      const { landRecorded, gate } = await openProject({ ...signers, ...settings(odd) });
      await landRecorded(genuine);
      expect((await gate()).ok).toBe(false);
    },
  );
});

test("turning it on keeps what was accepted, and then no act of a person goes without", async () => {
  const { repo, workspace, person, agent, propose, forge } = await openProject({});
  const before = await propose({ "a.txt": "accepted before\n" });
  await person("decide", { revision: before, value: "accepted" });
  expect(await refusal(person("passkey.require"))).toBe("PASSKEY_REQUIRED");
  await person("key.enroll", { key: recorded.key });
  expect(await person("passkey.require")).toMatchObject({ earlier: 1 });
  repo.git("branch", "--force", "main", repo.commit());
  expect(await person("trust.set", { ref: "main" })).toMatchObject({ requirePasskey: true });
  expect(await person("proposal", { id: before })).toMatchObject({ status: "accepted" });

  const revision = await propose({ "b.txt": "new\n" });
  rmSync(join(repo.root, PASSKEYS_FILE));
  const { questionId } = await agent("ask", {
    proposal: revision,
    message: "Why?",
    advisory: true,
  });
  const head = await workspace.ledger.log.head();
  for (const [name, input] of [
    ["decide", { revision, value: "accepted" }],
    ["decide.each", { revisions: [revision], value: "rejected" }],
    ["answer", { question: questionId, message: "So" }],
    ["erase", { id: questionId }],
    ["state.import", { items: [{ collection: "policy", value: ACCEPT_ALL }] }],
  ])
    expect(await refusal(person(name, input)), name).toBe("PASSKEY_REQUIRED");
  expect(await workspace.ledger.log.head()).toBe(head);

  await person("comment", { proposal: revision, message: "Comments need none" });
  expect(await person("event", { id: await forge(revision) })).toMatchObject({
    counts: false,
    provenance: { passkey: "missing" },
  });
});

test("a lost passkey takes its decisions along, unless they are listed as it is replaced", async () => {
  const { repo, person, landRecorded, gate } = await openProject();
  await landRecorded(genuine);
  await person("trust.set", { ref: "main" });
  repo.git("switch", "main");
  const commitAndGate = async () => {
    repo.commit();
    return (await gate({ range: "main...topic" })).ok;
  };
  repo.write({ [ALLOWED_SIGNERS]: `${PERSON} ${recorded.serverKey}\n` });
  expect(await person("passkey.require")).toMatchObject({ earlier: 1 });
  expect(await commitAndGate()).toBe(true);
  repo.write(settings({ required: true }));
  expect(await commitAndGate()).toBe(false);
});
