import { execFileSync } from "node:child_process";
import {
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PERSON, run as runCommand } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import {
  changed,
  fileOf,
  hunk,
  lines,
  pointbreakStore,
  RETRY,
  REVIEWER,
  SIGNER,
  signatureOn,
} from "../../../test/support/pointbreak.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { keyFromSeed } from "../../store/ledger/did-key.ts";
import { recordHashOf } from "./signature.ts";

async function importing(source, cwd) {
  const store = await openTestStore(cwd);
  const run = (who = store.person) => who("import", { folder: source.root });
  const result = await run();
  const [id] = result.proposals;
  return { ...store, run, result, id, show: () => store.person("proposal", { id }) };
}

describe("what a store becomes", () => {
  test("hunks keep their line numbers, and comments their lines", async () => {
    const source = pointbreakStore();
    const revision = source.capture([RETRY], { summary: "Back off\n\nWaiting was not enough." });
    revision.observe("Why count?", lines(41, 42), source.note("größe 迁移 ".repeat(600)));
    revision.observe("Was three", lines(901, 901, "old"));
    revision.observe("Between the hunks", lines(300));
    const { person, id, show } = await importing(source);

    expect((await person("diff", { proposal: id })).patch).toContain(
      "@@ -900,3 +901,3 @@\n // limits\n-const most = 3;\n+const most = 5;\n // end\n",
    );
    await person("comment", { proposal: id, message: "New", path: "src/retry.ts", line: 902 });
    const { title, comments } = await show();
    expect(title).toBe("Back off");
    expect(comments.map(({ side, lines, quote }) => [side, lines.start, quote])).toEqual([
      ["after", 41, "  backOff(1);\n  count++;"],
      ["before", 901, "const most = 3;"],
      ["after", 300, null],
      ["after", 902, "const most = 5;"],
    ]);
    expect(comments[0].body).toBe(`Why count?\n\n${"größe 迁移 ".repeat(600)}`);
  });

  test("git applies the patch of every sort of text change", async () => {
    const repo = repository({
      "old.txt": "a\nb\n",
      "gone.txt": "x\n",
      "run.sh": "go\n",
      "from.txt": "c\n",
    });
    const source = pointbreakStore();
    source.capture([
      changed('größe "1".md', [hunk(0, 1, "+one", "+")], {
        status: "added",
        old_path: null,
        old_mode: null,
      }),
      changed("gone.txt", [hunk(1, 0, "-x")], {
        status: "deleted",
        new_path: null,
        new_mode: "000000",
      }),
      changed("new name.txt", [hunk(1, 1, " a", "-b", "+B")], {
        status: "renamed",
        old_path: "old.txt",
      }),
      changed("copy.txt", [], { status: "copied", old_path: "from.txt" }),
      changed("run.sh", [], { new_mode: "100755", is_mode_only: true }),
    ]);
    const { person, id } = await importing(source);
    const { patch } = await person("diff", { proposal: id });
    execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: repo.root, input: patch });
    const texts = readdirSync(repo.root)
      .filter((name) => name !== ".git")
      .map((name) => [name, readFileSync(join(repo.root, name), "utf8")]);
    expect(Object.fromEntries(texts)).toEqual({
      'größe "1".md': "one\n\n",
      "new name.txt": "a\nB\n",
      "copy.txt": "c\n",
      "from.txt": "c\n",
      "run.sh": "go\n",
    });
  });

  test("revisions that supersede each other are rounds of one proposal, whatever their times", async () => {
    const source = pointbreakStore();
    const version = (text) => [changed("a.txt", [hunk(1, 1, "-a", `+${text}`)])];
    const [third, other, first] = ["3", "other", "1"].map((text) => source.capture(version(text)));
    const second = source.capture(version("2"), { supersedes: [first.id] });
    const relate = (relationClaimId, { id }, earlier) =>
      source.add("t:21", {
        relationClaimId,
        relation: "supersedes",
        successor: { revisionId: id },
        predecessor: { revisionId: earlier.id },
      });
    relate("stands", third, second);
    relate("withdrawn", other, first);
    source.add("t:22", { relationClaimId: "withdrawn" });
    const { result, show, person, id } = await importing(source);
    expect(result.proposals).toHaveLength(2);
    const { revisions } = await show();
    expect(revisions.map(({ head }) => head)).toEqual([false, false, true]);
    expect(await refusal(person("diff", { proposal: id, since: revisions[0].id }))).toBe(
      "HUNKS_ONLY",
    );
  });

  test("replies, corrections, questions and checks keep their meaning", async () => {
    const source = pointbreakStore();
    const { observe, target } = source.capture();
    observe("Draft", lines(41));
    observe("Final", lines(41), { supersedesObservationIds: ["Draft"] });
    observe("Reply", {}, { respondsToObservationIds: ["Final"] }, { by: REVIEWER });
    for (const [inputRequestId, by] of [
      ["Ship?", REVIEWER],
      ["Sure?", "actor:agent:builder"],
    ]) {
      source.add(
        "t:05",
        { inputRequestId, title: inputRequestId, target },
        { assertionMode: "operative" },
      );
      source.add(
        "t:06",
        { inputRequestResponseId: by, inputRequestId, outcome: "approved" },
        { by },
      );
    }
    for (const status of ["passed", "errored", "skipped"]) {
      source.add("t:12", { validationCheckId: status, target, checkName: "lint", status });
    }
    const { comments, questions, checks } = await (await importing(source)).show();
    expect(comments.map(({ body, replyTo }) => [body, replyTo])).toEqual([
      ["Final", null],
      ["Reply", comments[0].id],
      ["Skipped the check lint", null],
      [`Response to question ${questions[1].id.slice(0, 10)}: approved`, null],
    ]);
    expect(questions.map(({ status, blocking }) => [status, blocking])).toEqual([
      ["answered", true],
      ["open", true],
    ]);
    expect(checks.map(({ exitCode, observed }) => [exitCode, observed])).toEqual([
      [0, false],
      [1, false],
    ]);
  });

  test("what no review can take is kept, counted and found", async () => {
    const source = pointbreakStore();
    source.add("t:99", { body: 7, remark: "from the future" }, { signed: true });
    source.add("t:02", { workObject: { kind: "task_attempt", taskAttemptId: "task" } });
    source.add("t:03", {
      observationId: "o",
      title: "Orphan",
      target: { revisionId: "rev:gone" },
      ...source.note("a long story"),
    });
    const { result, person } = await importing(source);
    expect(result).toMatchObject({
      created: 3,
      sourceEvents: 3,
      validSignatures: 1,
      unknownTypes: 1,
      unplaced: 2,
    });
    for (const text of ["future", "story"])
      expect((await person("search", { text })).results).toHaveLength(1);
  });

  test("what Pointbreak removed stays out, and what is erased here does not come back", async () => {
    const source = pointbreakStore();
    const revision = source.capture();
    revision.observe("The password is hunter2");
    rmSync(join(source.root, revision.path));
    source.add("t:16", { contentHash: revision.hash });
    const { person, show, run } = await importing(source);
    const { revisions, comments } = await show();
    expect(revisions[0].description).toContain("removed in Pointbreak");
    expect((await person("erase", { id: comments[0].id })).copiedIn).toMatchObject([
      { type: "pointbreak.kept" },
    ]);
    expect(await run()).toMatchObject({ created: 0, problems: [] });
    expect(await refusal(person("erase", { text: "hunter2" }))).toBe("NOT_FOUND");
  });
});

describe("who vouches", () => {
  test("a person's decision takes effect when they import it, and not before", async () => {
    const source = pointbreakStore();
    source.capture().assess("a", "accepted", REVIEWER);
    const { agent, as, person, workspace } = await openTestStore();
    const input = { folder: source.root };
    const [id] = (await agent("import", input)).proposals;
    expect(await as("person:other@example.com")("import", input)).toMatchObject({ vouched: 0 });
    expect(await person("proposal", { id })).toMatchObject({
      status: "open",
      unverified: [{ actor: PERSON }],
    });

    for (const _ of [1, 2])
      expect(await person("import", input)).toMatchObject({ created: 0, vouched: 1 });
    const { status, decisions } = await person("proposal", { id });
    expect([status, decisions[0].provenance.signature]).toEqual(["accepted", "valid"]);
    expect((await workspace.ledger.findById(decisions[0].id)).signatures).toHaveLength(1);
  });

  test("an agent's assessment decides nothing, whoever imports it", async () => {
    const source = pointbreakStore();
    const { assess } = source.capture();
    assess("first", "needs_changes", REVIEWER);
    assess("agent's", "accepted", "actor:agent:builder", ["first"]);
    const { show, run, agent } = await importing(source);
    await run(agent);
    expect(await show()).toMatchObject({
      status: "needs_changes",
      unverified: [{ actor: "agent:builder" }],
    });
    assess("last", "accepted_with_follow_up", REVIEWER, ["agent's"]);
    await run();
    expect((await show()).status).toBe("accepted_with_follow_up");
  });

  test("an accepted import never lands, passes the gate or explains a line", async () => {
    const repo = repository({ "a.txt": "old words\n" });
    const git = (...args) => execFileSync("git", args, { cwd: repo.root, encoding: "utf8" }).trim();
    repo.write({ "a.txt": "new words\n" });
    git("commit", "-qam", "Change it");
    const oids = {
      old_oid: git("rev-parse", "HEAD~:a.txt"),
      new_oid: git("rev-parse", "HEAD:a.txt"),
    };
    const source = pointbreakStore();
    source
      .capture([changed("a.txt", [hunk(1, 1, "-old words", "+new words")], oids)])
      .assess("a", "accepted", REVIEWER);
    const { person, id, show } = await importing(source, repo.root);
    expect((await show()).status).toBe("accepted");
    expect(await refusal(person("land", { proposal: id }))).toBe("HUNKS_ONLY");
    expect(await person("gate", { range: "HEAD~..HEAD" })).toMatchObject({ ok: false });
    expect((await person("why", { path: "a.txt", line: 1 })).proposals).toEqual([]);
  });
});

describe("reading the folder", () => {
  test("another machine makes the same events from a pack, and neither touches the folder", async () => {
    const source = pointbreakStore();
    const revision = source.capture();
    const events = [
      revision.event,
      revision.observe("Hm", lines(41)),
      revision.assess("a", "accepted", REVIEWER),
    ];
    const pack = pointbreakStore();
    writeFileSync(
      join(pack.root, "events.json"),
      `\ufeff${JSON.stringify(events.reverse(), null, 2).replaceAll("\n", "\r\n")}`,
    );
    pack.write(
      `artifacts/${revision.hash.replace(":", "-")}.bin`,
      JSON.parse(readFileSync(join(source.root, revision.path))),
    );
    const listing = () =>
      readdirSync(source.root, { recursive: true }).map((path) => [
        path,
        statSync(join(source.root, path)).mtimeMs,
      ]);
    const before = listing();

    const [here, there] = [await importing(source), await openTestStore()];
    await there.agent("import", { folder: pack.root });
    expect((await there.person("status")).eventSetHash).toBe(
      (await here.person("status")).eventSetHash,
    );
    expect(listing()).toEqual(before);
  });

  test("a store that has grown brings only what is new, also from its repository's root", async () => {
    const root = scratchFolder();
    const source = pointbreakStore(join(root, ".git", "pointbreak"));
    const [first, second] = [
      source.capture(),
      source.capture([changed("a.txt", [hunk(1, 1, "-a", "+b")])]),
    ];
    const { run } = await importing({ root });
    const [predecessor, successor] = [first.target, second.target];
    source.add("t:21", { relationClaimId: "late", relation: "supersedes", successor, predecessor });
    expect(await run()).toMatchObject({ created: 1, conflicts: [] });
  });

  const rewrite = (root, path, from, to) =>
    writeFileSync(join(root, path), readFileSync(join(root, path), "utf8").replace(from, to));

  test.each([
    ["payloadHash", ({ root }, { event }) => rewrite(root, fileOf(event), '"revision"', '"other"')],
    [
      "signature that does not",
      ({ root }, { event }) => rewrite(root, fileOf(event), "builder", "other"),
    ],
    ["eventId", ({ root }, { event }) => rewrite(root, fileOf(event), "t:02:", "t:02:x")],
    ["is not JSON", ({ root }, { event }) => rewrite(root, fileOf(event), /}$/, "")],
    [
      "holds another event",
      ({ root }, { event }) =>
        renameSync(join(root, fileOf(event)), join(root, "events", `${"0".repeat(64)}.json`)),
    ],
    [
      "objects/\\w+.json does not match",
      ({ root }, { path }) => rewrite(root, path, "backOff", "giveUp"),
    ],
    ["objects/\\w+.json is missing", ({ root }, { path }) => rmSync(join(root, path))],
    [
      "notes/\\w+.json does not match",
      ({ root, note }) => rewrite(root, note("A note").bodyArtifactPath, "A note", "Another"),
    ],
    [
      "names no hash",
      (_, { observe }) => observe("Out", {}, { bodyArtifactPath: "../outside.json" }),
    ],
    ["over the limit", ({ capture }) => capture([changed("a", [hunk(4e9, 4e9, "+a")])])],
    [
      "is a link",
      ({ root }, { path }) => {
        const outside = join(scratchFolder(), "object.json");
        renameSync(join(root, path), outside);
        symlinkSync(outside, join(root, path));
      },
    ],
    [
      "co-signature",
      ({ add }, { event }) =>
        add("t:15", {
          targetEventId: event.eventId,
          targetEventRecordHash: recordHashOf(event),
          attestingSigner: SIGNER,
          attestation: signatureOn({ ...event, occurredAt: "unix-ms:1" }),
        }),
    ],
    [
      "not the file that manifest.json",
      ({ write }, { event }) => {
        write("events.json", [event]);
        write("manifest.json", { events: { sha256: "0" }, record: { eventSetHash: "0" } });
      },
    ],
    ["version 2", ({ add }) => add("t:01", {}, { version: 2 })],
  ])("a store is refused whole, and the fault named: %s", async (fault, damage) => {
    const source = pointbreakStore();
    const revision = source.capture();
    revision.observe("Sound", {}, source.note("A note"));
    damage(source, revision);
    const { person } = await openTestStore();
    await expect(person("import", { folder: source.root })).rejects.toThrow(new RegExp(fault));
    expect((await person("status")).eventCount).toBe(0);
  });
});

test("a store's allowed signers are offered until they are enrolled, and importing enrols nobody", async () => {
  const source = pointbreakStore();
  source.capture([RETRY]);
  const worktree = scratchFolder();
  const folder = join(worktree, ".pointbreak/data");
  cpSync(source.root, folder, { recursive: true });
  const file = join(worktree, ".pointbreak/allowed-signers.json");
  const { did } = keyFromSeed(Buffer.alloc(32, 7));
  const allowedSigners = {
    "actor:git-email:lead@example.com": [did, "did:key:zShort"],
    [did]: [did],
  };
  writeFileSync(file, `\uFEFF${JSON.stringify({ allowedSigners })}\r\n`);

  const { person, cwd } = await openTestStore();
  const offered = async (from) => (await person("import", { folder: from })).offeredSigners;
  const lead = { actor: "person:lead@example.com", did };
  expect([await offered(worktree), await offered(folder)]).toEqual([[lead], [lead]]);
  const { stdout, stderr } = await runCommand(cwd, ["import", worktree], { actor: PERSON });
  expect(stdout).toMatch(new RegExp(`key enroll.*\\s+${lead.actor} +${did}`));
  expect(stderr).toContain("not Ed25519");
  expect((await person("key.list")).enrolled).toEqual([]);

  await person("key.enroll", { actor: lead.actor, key: did, local: true });
  expect(await offered(worktree)).toEqual([]);
  writeFileSync(file, "{");
  expect(await offered(worktree)).toEqual([]);
});
