import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { startSharedServer } from "../../src/doors/http/shared-server.ts";
import { AGENT } from "./cli.js";
import { scratchFolder } from "./folders.js";
import { startPostgres } from "./postgres.js";
import { openTestStore } from "./store.js";

export function bareRepository() {
  const root = scratchFolder();
  execFileSync("git", ["init", "--quiet", "--bare"], { cwd: root });
  return root;
}

/** As `openReview`, but of a fact, which needs no repository and so costs a fraction. */
export async function openFactReview() {
  const store = await openTestStore();
  const { proposalId: proposal } = await store.agent("remember", { text: "Count on four" });
  const read = () => store.person("proposal", { id: proposal });
  return { ...store, read, proposal, revision: (await read()).revisions[0].id };
}

/** The address of a new, empty remote of each kind. */
export const newRemote = {
  folder: async () => join(scratchFolder(), "shared"),
  git: async () => bareRepository(),
  store: async () => (await openTestStore()).workspace.place.store,
  async PostgreSQL() {
    const server = await startPostgres();
    onTestFinished(() => server.remove());
    return server.newDatabase();
  },
  server: async () => (await serveStore(await openTestStore())).origin,
};

/** Serves a store on loopback, and puts a token of that role where `sync` looks. */
export async function serveStore({ workspace, person }, role = "agent") {
  const { token } = await person("token.create", { actor: AGENT, role });
  const serving = { host: "127.0.0.1", port: 0, requestsPerMinute: 6_000, log() {} };
  const { url, close } = await startSharedServer(workspace, serving);
  process.env.COUNTERSIGN_TOKEN = token;
  onTestFinished(() => {
    delete process.env.COUNTERSIGN_TOKEN;
    return close();
  });
  return { origin: url, token };
}

export const setHashOf = async (store) => (await store.person("status")).eventSetHash;

/** What a file says. A pack is unpacked, so that a search for leaked text sees into it. */
export const plainText = (path, bytes) =>
  (path.endsWith(".pack") ? brotliDecompressSync(bytes) : bytes).toString("latin1");

/** The text of every file under a folder, by path. */
export function filesUnder(folder) {
  const entries = existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true })
    : [];
  const paths = entries
    .filter((each) => each.isFile())
    .map((each) => join(each.parentPath, each.name));
  return Object.fromEntries(
    paths.sort().map((path) => [relative(folder, path), plainText(path, readFileSync(path))]),
  );
}

/** The text of a repository's files, in the objects that `rev-list` reaches with these arguments. */
export function textInGit(cwd, ...args) {
  const git = (...more) => execFileSync("git", more, { cwd });
  const listed = git("rev-list", "--objects", "--filter=object:type=blob", ...args).toString();
  return [...listed.matchAll(/^(\w+) (.+)$/gm)]
    .map(([, oid, path]) => plainText(path, git("cat-file", "-p", oid)))
    .join();
}

/** Runs `work`, cutting it off at the nth write to the store's log. Says whether it got that far. */
export async function cutOffAt(nth, { workspace }, work) {
  const { log } = workspace.ledger;
  const real = { append: log.append, putContent: log.putContent };
  const cut = new Error("cut off");
  let writes = 0;
  for (const [name, write] of Object.entries(real)) {
    log[name] = (given) => (++writes >= nth ? Promise.reject(cut) : write(given));
  }
  try {
    await work();
    return false;
  } catch (error) {
    if (error !== cut) throw error;
    return true;
  } finally {
    Object.assign(log, real);
  }
}
