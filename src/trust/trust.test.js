import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { AGENT, PERSON, run } from "../../test/support/cli.js";
import { scratchFolder } from "../../test/support/folders.js";
import { openReview } from "../../test/support/review.js";
import { openTestStore, refusal } from "../../test/support/store.js";
import { keyFromSeed } from "../store/ledger/did-key.ts";
import { sealEvent, toEntry } from "../store/ledger/event.ts";
import { checkSignatures } from "../store/ledger/signature.ts";
import { homePath } from "../store/workspace/home.ts";
import { logReplica } from "../teams/sync/log-replica.ts";
import { originOf, receive } from "../teams/sync/receive.ts";
import { ALLOWED_SIGNERS, lineFor, parseAllowedSigners } from "./allowed-signers.ts";
import { signerWith } from "./keys.ts";
import { underTrust } from "./source.ts";

beforeEach(() => void vi.stubEnv("COUNTERSIGN_HOME", scratchFolder()));

function stranger(actor = "person:teammate@example.com") {
  const seed = randomBytes(32);
  return { actor, did: keyFromSeed(seed).did, seed: seed.toString("base64") };
}

/** An acceptance made on another machine, arriving as a sync would bring it. */
async function acceptanceFrom(
  key,
  { workspace, proposal, revision },
  alter = (signatures) => signatures,
) {
  const event = sealEvent({
    type: "decision.made",
    subject: proposal,
    actor: key.actor,
    source: "countersign",
    key: "elsewhere",
    occurredAt: "2026-01-01T00:00:00.000Z",
    payload: { revision, value: "accepted", replaces: [] },
  });
  const entry = toEntry(event, [proposal], alter(await signerWith(key)(event)));
  await workspace.ledger.log.append({ entries: [{ ...entry, arrival: "test" }] });
  return event.id;
}

test("events are signed with no set-up, each actor with a private key of their own", async () => {
  const { person, read, revision } = await openReview();
  await person("decide", { revision, value: "accepted" });
  const { revisions, decisions } = await read();
  const { keys } = await person("key.list");
  expect(keys.map(({ actor }) => actor)).toEqual([AGENT, PERSON]);
  expect([revisions[0].provenance, decisions[0].provenance]).toMatchObject(
    keys.map(({ did }) => ({ signature: "valid", signers: [did] })),
  );
  const modes = readdirSync(homePath("keys")).map(
    (name) => statSync(homePath("keys", name)).mode & 0o777,
  );
  expect(modes).toEqual([0o600, 0o600]);
});

test("what a replaced key signed stays valid", async () => {
  const { agent, read } = await openReview();
  const { did } = await agent("key.init", { new: true });
  const { signature, signers } = (await read()).revisions[0].provenance;
  expect([signature, signers.includes(did)]).toEqual(["valid", false]);
});

test("where no key can be kept, work is signed with a throwaway one", async () => {
  const blocked = join(scratchFolder(), "home");
  vi.stubEnv("COUNTERSIGN_HOME", blocked);
  writeFileSync(blocked, "");
  const warn = vi.spyOn(console, "error").mockImplementation(() => {});
  const { read } = await openReview();
  expect((await read()).revisions[0].provenance.signature).toBe("untrusted");
  expect(warn.mock.calls[0][0]).toContain("throwaway key");
});

describe("a decision from elsewhere", () => {
  test("counts only while its key is enrolled, and the view hash does not care", async () => {
    const review = await openReview();
    const { workspace, person, read } = review;
    const key = stranger();
    await acceptanceFrom(key, review);
    const { viewHash } = await person("rebuild");
    expect(await read()).toMatchObject({
      status: "open",
      decisions: [],
      unverified: [{ provenance: { signature: "untrusted" } }],
    });
    expect((await person("trust")).unknownSigners).toEqual([
      { actor: key.actor, did: key.did, events: 1 },
    ]);
    expect((await person("inbox")).waiting).toBe(1);
    await expect(person("land", { proposal: review.proposal })).rejects.toMatchObject({
      code: "NOT_ACCEPTED",
      hint: expect.stringContaining(`${key.actor} is unverified`),
    });

    const { file } = await person("key.enroll", { actor: key.actor, key: key.did, local: true });
    expect(await read()).toMatchObject({ status: "accepted", unverified: [] });
    expect((await person("inbox")).waiting).toBe(0);
    expect((await person("rebuild")).viewHash).toBe(viewHash);

    rmSync(file);
    workspace.trust.refresh();
    expect((await person("inbox")).waiting).toBe(1);
  });

  test.each([
    ["unsigned", () => []],
    ["invalid", ([signature]) => [signature.replace(" 2", " 1")]],
  ])("does not count when %s, until a signed copy arrives", async (signature, alter) => {
    const review = await openReview();
    const key = stranger();
    await review.person("key.enroll", { actor: key.actor, key: key.did, local: true });
    const id = await acceptanceFrom(key, review, alter);
    expect(await review.person("event", { id })).toMatchObject({
      counts: false,
      provenance: { signature },
    });
    await acceptanceFrom(key, review);
    await review.workspace.views.recheckTrust();
    expect((await review.read()).status).toBe("accepted");
  });

  test.each([
    ["an enrolled agent", AGENT, AGENT],
    ["one person's key in another's name", "person:a@example.com", "person:b@example.com"],
  ])("does not count from %s", async (_, enrolled, actor) => {
    const review = await openReview();
    const key = stranger(actor);
    await review.person("key.enroll", { actor: enrolled, key: key.did, local: true });
    await acceptanceFrom(key, review);
    expect((await review.read()).status).toBe("open");
  });

  test("is judged by the pinned ref, so a change cannot enrol its own key", async () => {
    const review = await openReview();
    const { repo, workspace, agent, person, read } = review;
    const key = stranger();
    await acceptanceFrom(key, review);
    expect((await person("trust.set", { ref: "HEAD" })).ref).toBe("refs/heads/main");
    repo.git("checkout", "--quiet", "-b", "change");
    await person("key.enroll", { actor: "teammate@example.com", key: key.did });
    const change = repo.commit();
    workspace.trust.refresh();
    expect((await read()).status).toBe("open");
    expect(await refusal(agent("trust.set", { ref: "change" }))).toBe("PERSON_REQUIRED");

    const waiting = (other) =>
      person("status", {}, { workspace: other }).then((status) => status.waiting);
    expect([
      await underTrust(workspace, { ref: change }, waiting),
      await waiting(workspace),
    ]).toEqual([0, 1]);

    repo.git("branch", "--force", "main", change);
    await expect.poll(async () => (await read()).status, { timeout: 30_000 }).toBe("accepted");
  });
});

describe("copies of one event with different times", () => {
  const [EARLY, SIGNED, LATE] = [2020, 2023, 2026].map((year) => `${year}-01-01T00:00:00.000Z`);
  const draft = { type: "weather.seen", subject: "s", source: "test", key: "k", payload: {} };
  async function copyAt(occurredAt, key) {
    const event = sealEvent({ ...draft, actor: AGENT, occurredAt });
    return { ...event, signatures: key ? await signerWith(key)(event) : [] };
  }

  test("share signatures, and windows go by the first time that the actor signed", async () => {
    const store = await openTestStore();
    const key = stranger(AGENT);
    await store.person("key.enroll", { actor: AGENT, key: key.did, local: true });
    const actsFor = [
      { person: "early", from: EARLY, until: SIGNED },
      { person: "signed", from: SIGNED, until: LATE },
      { person: "late", from: LATE },
    ];
    mkdirSync(join(store.cwd, ".countersign"), { recursive: true });
    const map = join(store.cwd, ".countersign/actors.local.json");
    writeFileSync(map, JSON.stringify({ [AGENT]: { actsFor } }));
    async function after(...copies) {
      expect((await receive(store, originOf("a test", copies))).problems).toEqual([]);
      const { provenance } = await store.person("event", { id: copies[0].id });
      return [provenance.signature, ...provenance.attribution.actsFor];
    }

    expect(await after(await copyAt("2021-01-01"))).toEqual(["unsigned", "person:early"]);
    expect(await after(await copyAt(LATE, key))).toEqual(["valid", "person:late"]);
    expect(await after(await copyAt(EARLY, stranger()))).toEqual(["valid", "person:late"]);
    const first = await copyAt(SIGNED, key);
    expect(await after(first, first)).toEqual(["valid", "person:signed"]);
    expect((await store.workspace.ledger.findById(first.id)).signatures).toHaveLength(3);
    expect((await store.person("verify")).problems).toEqual([]);
  });

  test("share signatures when they race into a store", async () => {
    const { ledger, catalogue } = (await openTestStore()).workspace;
    const copies = [await copyAt(EARLY), await copyAt(LATE, stranger(AGENT))];
    const replica = logReplica({ log: ledger.log, catalogue }, "this store");
    await Promise.all(copies.map((copy) => replica.putEvents([copy], "a test")));
    const held = await ledger.findById(copies[0].id);
    expect(held.occurredAt).toBe(EARLY);
    expect(await checkSignatures(held)).toMatchObject([{ occurredAt: LATE, verifies: true }]);
  });
});

test("with enrolled keys required, one's own decision counts only once enrolled", async () => {
  const { person, revision } = await openReview();
  await person("trust.set", { requireEnrolled: true });
  expect(await person("decide", { revision, value: "accepted" })).toMatchObject({
    status: "open",
    counts: false,
  });
  await person("key.enroll", { local: true });
  expect((await person("inbox", { all: true })).items).toMatchObject([{ status: "accepted" }]);
});

test("the allowed signers read as people save them, and a line not understood grants nothing", () => {
  const { did } = stranger();
  const key = lineFor({ actor: "x", did }).slice(2);
  const lines = [
    "# team",
    "",
    `  a@example.com,Agent:b\t${key} laptop`,
    `"person:A B" ${did}`,
    `c valid-before="20200101" ${key}`,
    "d ssh-ed25519 AAAA",
  ];
  const { enrolments, warnings } = parseAllowedSigners(lines.join("\r\n"), ALLOWED_SIGNERS);
  expect(enrolments).toEqual(
    ["person:a@example.com", "agent:b", "person:A B"].map((actor) => ({ actor, did })),
  );
  expect(warnings.map((warning) => warning.split(" ")[0])).toEqual([
    `${ALLOWED_SIGNERS}:5`,
    `${ALLOWED_SIGNERS}:6`,
  ]);
});

describe("the delegation map", () => {
  async function delegated() {
    const { repo, workspace, person, read, proposal } = await openReview();
    const { occurredAt } = (await read()).revisions[0];
    async function under(committed, local) {
      const text = (entry) =>
        typeof entry === "string" ? entry : `\ufeff${JSON.stringify({ [AGENT]: entry })}`;
      repo.write({ ".countersign/actors.json": text(committed), ".gitignore": "*.local.json\n" });
      if (local) repo.write({ ".countersign/actors.local.json": text(local) });
      repo.commit();
      workspace.trust.refresh();
      return (await read()).revisions[0].provenance.attribution;
    }
    return { repo, person, under, occurredAt, proposal };
  }
  const from = "2020-01-01";

  test("windows are half open: closing keeps history, deleting disavows, overlaps are ambiguous", async () => {
    const { under, occurredAt } = await delegated();
    const actsFor = async (...windows) => (await under({ actsFor: windows })).actsFor;
    expect(await actsFor({ person: "a", from: occurredAt })).toEqual(["person:a"]);
    expect(
      await actsFor({ person: "a", from, until: new Date(Date.parse(occurredAt) + 1) }),
    ).toEqual(["person:a"]);
    expect(
      await actsFor({ person: "a", from, until: occurredAt }, { person: "b", from: occurredAt }),
    ).toEqual(["person:b"]);
    expect(await actsFor()).toEqual([]);
    expect(await under({ actsFor: ["a", "b"].map((person) => ({ person, from })) })).toMatchObject({
      ambiguous: true,
    });
  });

  test("the local file overrides by attribute, unless git tracks it", async () => {
    const { repo, under } = await delegated();
    const committed = { name: "Builder", kind: "bot", actsFor: [{ person: "a", from }] };
    expect(await under(committed, { name: "Mine", actsFor: [] })).toMatchObject({
      name: "Mine",
      kind: "bot",
      actsFor: [],
    });
    repo.git("add", "--force", ".countersign/actors.local.json");
    expect(await under(committed)).toMatchObject({ name: "Builder", actsFor: ["person:a"] });
  });

  test("a malformed local file is named wherever attribution is shown", async () => {
    const { repo, under, proposal } = await delegated();
    expect(await under({ name: "Builder" }, "{")).toMatchObject({
      name: "Builder",
      warning: expect.stringContaining("actors.local.json grants nothing"),
    });
    const { stdout } = await run(repo.root, ["show", proposal]);
    expect(stdout).toContain("actors.local.json grants nothing");
  });

  test.each([
    ["{"],
    [{ actsFor: [{ person: "a", from: "01/02/2020" }] }],
    [{ actsFor: [{ person: "a", from, untill: from }] }],
  ])("%j warns and grants nothing", async (malformed) => {
    const { person, under } = await delegated();
    expect((await under(malformed)).actsFor).toEqual([]);
    expect((await person("trust")).warnings).toEqual([
      expect.stringContaining("actors.json grants nothing"),
    ]);
  });
});

test("a change of settings answers with what then no longer counts", async () => {
  const { person, revision } = await openReview();
  await person("decide", { revision, value: "rejected" });
  const { unknownSigners } = await person("trust.set", { requireEnrolled: true });
  expect(unknownSigners).toMatchObject([{ actor: PERSON, events: 1 }]);
});
