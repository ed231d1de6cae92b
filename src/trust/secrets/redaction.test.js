import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { AGENT } from "../../../test/support/cli.js";
import { repository } from "../../../test/support/folders.js";
import { runHere } from "../../../test/support/in-process.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

// Put together here, so that no scanner flags this file.
const TAIL = "aB3".repeat(12);
const TOKEN = ["ghp", TAIL].join("_");

test("the command line gives an agent no open finding, and no patch with a mark in its place", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const { agent, person } = await openTestStore(repo.root);
  repo.write({ "a.txt": `${TOKEN}\n` });
  const { proposalId } = await agent("propose", { title: `Use ${TOKEN}` });
  const { documentId } = await person("doc.new", { title: "Keys", body: `${TOKEN}\n` });
  const asAgent = (...args) => runHere(repo.root, args, { COUNTERSIGN_ACTOR: AGENT });

  const reads = [["show", proposalId], ["inbox", "--json"], ["log"], ["doc", "show", documentId]];
  for (const args of reads) {
    const { stdout, exitCode } = await asAgent(...args);
    expect([stdout.includes("[redacted]"), stdout.includes(TAIL), exitCode]).toEqual([
      true,
      false,
      0,
    ]);
    expect((await runHere(repo.root, args)).stdout).toContain(TOKEN);
  }
  const refused = await asAgent("diff", proposalId);
  expect(refused).toMatchObject({ stdout: "", exitCode: 1 });
  expect(refused.stderr).toMatch(/\+\[redacted\].*SECRET_FOUND/s);
  expect(JSON.stringify([refused, await asAgent("diff", proposalId, "--json")])).not.toContain(
    TAIL,
  );

  const [{ id: finding }] = (await person("secrets.list")).findings;
  await person("secrets.override", { finding });
  expect((await asAgent("diff", proposalId)).stdout).toContain(`+${TOKEN}\n`);
});

test("an agent gets a patch of a binary file only while it has no open finding", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const { agent } = await openTestStore(repo.root);
  const patchOf = async (content) => {
    repo.write({ "b.bin": content });
    const { revisionId } = await agent("propose");
    return runHere(repo.root, ["diff", revisionId], { COUNTERSIGN_ACTOR: AGENT });
  };
  expect(await patchOf(`\0 ${TOKEN}`)).toMatchObject({
    stdout: "",
    stderr: expect.stringMatching(/^SECRET_FOUND.*b\.bin/),
  });
  expect((await patchOf("\0 plain")).stdout).toContain("GIT binary patch");
});

test("an edit of redacted text keeps the secret's line, and never stores the mark in its place", async () => {
  const { agent, person } = await openTestStore();
  const made = await person("doc.new", { title: "Keys", body: `one\nkey ${TOKEN}\ntwo\n` });
  const edit = (body) =>
    agent("doc.propose", { document: made.documentId, base: made.versionId, body });
  expect(await refusal(edit("one\nKey: [redacted]\ntwo\n"))).toBe("SECRET_FOUND");
  await edit("one\ntwo\n");
  const { revisionId: revision } = await edit("ONE\nkey [redacted]\nTWO\n");
  await person("decide", { revision, value: "accepted" });
  const { body } = await person("doc.show", { document: made.documentId });
  expect(body).toBe(`ONE\nkey ${TOKEN}\nTWO\n`);

  const record = await agent("state.propose", { id: "a", set: { summary: `Use ${TOKEN}` } });
  await person("decide", { revision: record.revisionId, value: "accepted" });
  const reworded = agent("state.propose", { id: "a", set: { summary: "Take [redacted]" } });
  expect(await refusal(reworded)).toBe("SECRET_FOUND");
});

test("neither `ingest` nor `state import` stores an ignored file", async () => {
  const repo = repository({ ".gitignore": "*.json\n" });
  repo.write({ "private.json": "{}" });
  for (const command of [["ingest"], ["state", "import"]]) {
    const { stderr } = await runHere(repo.root, [...command, "private.json"]);
    expect(stderr).toContain("private.json cannot go into the ledger: git ignores it.");
  }
});

test("a patch that shows only the end of a private key gives an agent none of it", async () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const key = privateKey.export({ type: "pkcs1", format: "pem" });
  const repo = repository({ "a.txt": key });
  const { agent } = await openTestStore(repo.root);
  repo.write({ "a.txt": `${key}Added\n` });
  const { proposalId } = await agent("propose");
  const { stdout, stderr } = await runHere(repo.root, ["diff", proposalId], {
    COUNTERSIGN_ACTOR: AGENT,
  });
  expect(stderr).toContain("+Added");
  expect(stdout + stderr).not.toContain(key.split("\n").at(-4));
});
