import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { filesUnder } from "../../../test/support/replicas.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { openStore } from "../../doors/operations/open.ts";
import { isCredentialFile } from "./credentials.ts";

const PASSWORD = "plain-door-code";
const NPMRC = `//registry.example.com/:_authToken=${PASSWORD}\n`;

async function openProject(files = {}) {
  const repo = repository({ "a.txt": "a\n", ...files });
  const store = await openTestStore(repo.root);
  const report = vi.fn();
  return {
    ...store,
    repo,
    run: (name, input) => store.person(name, input, { report }),
    said: () => report.mock.calls.join("\n"),
    onDisk: () => Object.values(filesUnder(store.workspace.place.store)).join(),
  };
}

/** `vault/` goes through a filter that makes it unreadable, and `private/` is ignored. */
async function openGuardedProject() {
  const project = await openProject({ ".gitattributes": "vault/** filter=crypt\n" });
  const { repo } = project;
  repo.git("config", "filter.crypt.clean", "gzip -n | base64");
  repo.write({
    ".git/info/exclude": "private/\n",
    "vault/keys.md": `first\n${PASSWORD}\nlast\n`,
    "private/[notes].md": `first\n${PASSWORD}\n`,
    "open.md": "Open to all\n",
  });
  symlinkSync("private/[notes].md", join(repo.root, "link.md"));
  return project;
}

test.each([
  [".env", true],
  ["app/.env.production", true],
  ["PROD.ENV", true],
  ["certs/client.p12", true],
  [".ssh/id_ed25519", true],
  [".npmrc", true, NPMRC],
  [".npmrc", true, Buffer.from(`\ufeff${NPMRC}`, "utf16le")],
  [".npmrc", false, "save-exact=true\n//example.com/:_authToken=${NPM_TOKEN}\n"],
  ["ca.pem", false, "-----BEGIN CERTIFICATE-----"],
  [".env.example", false],
  [".env.local.sample", false],
  ["example.env", false],
  [".env.d.ts", false],
  [".ssh/id_ed25519.pub", false],
  ["src/env.ts", false],
])("%s is a credential file: %s", async (path, expected, content = "") => {
  expect(await isCredentialFile(path, async () => Buffer.from(content))).toBe(expected);
});

test("untracked credential files are left out of a capture and named, also under a named folder", async () => {
  const { repo, run, said, onDisk } = await openProject();
  repo.write({ ".env": `DB=${PASSWORD}`, "app/.npmrc": NPMRC, "app/me.p12": `\0${PASSWORD}` });
  await expect(run("propose")).rejects.toMatchObject({
    code: "NOTHING_TO_PROPOSE",
    hint: expect.stringContaining(".env, app/.npmrc, app/me.p12"),
  });
  repo.write({ "app/.env.example": "DB=\n" });
  const { files, proposalId: proposal } = await run("propose", { paths: ["app"] });
  expect(files.map(({ path }) => path)).toEqual(["app/.env.example"]);
  expect(said()).toContain("Left out as credentials: app/.npmrc, app/me.p12.");
  expect(await run("check", { proposal, command: ["true"] })).toMatchObject({ observed: true });
  expect(onDisk()).not.toContain(PASSWORD);
  expect((await run("secrets.list")).open).toBe(0);
});

test("its own path takes one in, with a finding that blocks until a person overrides it", async () => {
  const { repo, run, said } = await openProject();
  repo.write({ ".env": `DB=${PASSWORD}\n` });
  const { proposalId: proposal } = await run("propose", { paths: [".env"] });
  expect(said()).toContain("countersign secrets");
  expect(await run("check", { proposal, command: ["true"] })).toMatchObject({ observed: true });
  const { findings } = await run("secrets.list", { subject: proposal });
  expect(findings).toMatchObject([{ rule: "credential-file", path: ".env", status: "open" }]);
  const remote = join(scratchFolder(), "shared");
  expect(await refusal(run("sync", { remote }))).toBe("SECRET_FOUND");
  await run("secrets.override", { finding: findings[0].id });
  expect(await refusal(run("sync", { remote }))).toBe("not refused");
});

test("a staged or imported credential file has a finding, and an edit of a committed one has none", async () => {
  const { repo, run } = await openProject({ "test/.env": "PORT=1\n" });
  repo.write({ "test/.env": "PORT=2\n", "b.p12": "\0key", ".netrc": `password ${PASSWORD}\n` });
  repo.git("add", "b.p12");
  await run("propose");
  await run("doc.import", { path: ".netrc" });
  const { findings } = await run("secrets.list");
  expect(findings.map(({ path }) => path)).toEqual(["b.p12", ".netrc"]);
});

test("a fact only names a filtered, ignored or credential file, also through a link", async () => {
  const { repo, run, said, onDisk } = await openGuardedProject();
  repo.write({ ".env": `first\n${PASSWORD}\n` });
  const cite = ["vault/keys.md:1", "private/[notes].md", "link.md:1", ".env:1", "open.md:1"];
  await run("remember", { text: "The keys rotate", cite });
  expect(said()).toMatch(/vault\/keys.md.*crypt filter[^]*git ignores it[^]*credentials/);
  expect(onDisk()).not.toContain(PASSWORD);
  expect(onDisk()).toContain("Open to all");
});

test("a cited file that gets a filter afterwards is not quoted again", async () => {
  const { repo, run, onDisk } = await openProject({ "keys.txt": "one\ntwo\nthree\n" });
  const { proposalId } = await run("remember", { text: "Two comes second", cite: ["keys.txt:2"] });
  await run("decide", { revision: proposalId, value: "accepted" });
  repo.write({
    ".gitattributes": "keys.txt filter=crypt\n",
    "keys.txt": `one\n${PASSWORD}\nthree\n`,
  });
  const [stale] = (await run("inbox")).items;
  await run("decide", { revision: stale.id, value: "accepted" });
  expect(onDisk()).not.toContain(PASSWORD);
});

test("neither an import nor the files source stores a filtered or ignored file", async () => {
  const { run, said, onDisk } = await openGuardedProject();
  for (const path of ["vault/keys.md", "private/[notes].md", "link.md"]) {
    await expect(run("doc.import", { path })).rejects.toThrow("cannot go into the ledger: git ");
  }
  await run("source.add", { module: "files", place: "." });
  await run("source.pull");
  expect(said()).toContain("was passed over: git ignores it");
  expect(onDisk()).toContain("Open to all");
  expect(onDisk()).not.toContain(PASSWORD);
});

test("a filtered file is captured as git stores it, and its diff says so", async () => {
  const { run, said, onDisk } = await openGuardedProject();
  const { files, proposalId: proposal } = await run("propose", { paths: ["vault"] });
  expect(files).toMatchObject([{ path: "vault/keys.md", filter: "crypt" }]);
  await run("diff", { proposal });
  expect(said()).toContain("vault/keys.md is shown as git's crypt filter stores it");
  expect(onDisk()).not.toContain(PASSWORD);
});

test("a store outside git ignores itself, and leaves a folder of other files alone", async () => {
  const repo = repository();
  repo.write({ "docs/a.md": "a" });
  for (const store of ["ledger", "docs"]) await (await openStore(repo.root, store)).close();
  expect(repo.git("status", "--short")).toBe("?? docs/");
  expect(existsSync(join(repo.root, "docs/.gitignore"))).toBe(false);

  const { cwd, agent } = await openTestStore();
  await agent("remember", { text: "Count on four" });
  writeFileSync(join(cwd, "a.txt"), "a");
  repo.git("init", "--quiet", cwd);
  expect(repo.git("-C", cwd, "status", "--short")).toBe("?? a.txt");
  expect(readFileSync(join(cwd, ".countersign/data/.gitignore"), "utf8")).toBe("*\n");
});
