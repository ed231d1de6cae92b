import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { ENGINE_EXAMPLES, engineFor } from "../../store/engines/registry.ts";
import { isStore, openLog, schemeOf } from "../../store/workspace/engines.ts";
import { readSettings, writeSettings } from "../../store/workspace/home.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import {
  locate,
  type Place,
  settingsFileOf,
  withoutPassword,
} from "../../store/workspace/place.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { MANIFEST } from "./bundle.ts";
import { openFolder } from "./folder.ts";
import { openGitRemote } from "./git-remote.ts";
import { logReplica } from "./log-replica.ts";
import type { Replica } from "./replica.ts";
import { openServer } from "./server.ts";

const namedRemotes = z.array(
  z.object({ name: z.string(), address: z.string(), token: z.string().optional() }),
);
type NamedRemotes = z.output<typeof namedRemotes>;

/** They hold passwords and tokens, and say where the ledger goes, so no pull or sync reaches them. */
async function readRemotes(place: Place): Promise<NamedRemotes> {
  return (await readSettings(settingsFileOf(place, "remotes"), namedRemotes)) ?? [];
}

function writeRemotes(place: Place, remotes: NamedRemotes): Promise<void> {
  return writeSettings(settingsFileOf(place, "remotes"), remotes);
}

export const remoteKind = z.enum(["folder", "git", "store", "server"]);

export interface Remote {
  kind: z.output<typeof remoteKind>;
  /** Safe to print and to store, which the fields below are not. */
  name: string;
  address: string;
  pushAddress?: string;
  token?: string;
}

/** A folder stands for the store that it is, or that serves it. */
const STORES = [".", ".git/countersign", ".countersign/data"];
const GIT_URL = /^(git|ssh|file):\/\/|^[\w.-]+@[^/]+:|^[\w-]+\.[\w.-]+:|\.git\/*$/i;

/** What the user means: a remote that they named, one of git's, or an address. */
export async function findRemote({ workspace, cwd }: Call, given?: string): Promise<Remote> {
  const { place } = workspace;
  const named = await readRemotes(place);
  const chosen = named.find(({ name }) => name === given || (!given && named.length === 1));
  if (chosen) return { ...remoteAt(place.root, chosen.address), token: chosen.token };
  if (given) return findAddress(cwd, place.root, given);
  return (
    (named.length === 0 && (await gitRemote(cwd, place.root, "origin"))) ||
    fail(
      "INVALID_INPUT",
      named.length > 1
        ? "There are several remotes."
        : "No remote is named, and git has no origin.",
      "Say which, as in `countersign sync ../shared`; `countersign remote` lists the named ones.",
    )
  );
}

async function gitRemote(cwd: string, root: string, name: string): Promise<Remote | undefined> {
  const urlOf = (...flags: string[]) =>
    askGit(["remote", "get-url", ...flags, "--", name], { cwd });
  const [url, pushAddress] = await Promise.all([urlOf(), urlOf("--push")]);
  return url ? { ...gitAt(root, url), pushAddress } : undefined;
}

async function findAddress(cwd: string, root: string, given: string): Promise<Remote> {
  if (/[:\\]|^[./]/.test(given)) return remoteAt(cwd, given);
  const known = await gitRemote(cwd, root, given);
  if (known) return known;
  if (given.includes("/") || existsSync(resolve(cwd, given))) return remoteAt(cwd, given);
  return fail(
    "NOT_FOUND",
    `"${given}" is no named remote, git remote or folder.`,
    `\`countersign remote\` lists the named ones. For a new folder, write ./${given}.`,
  );
}

export function remoteAt(cwd: string, given: string): Remote {
  if (given.startsWith("git+")) return gitAt(cwd, given.slice("git+".length));
  const scheme = schemeOf(given);
  if (scheme === "http" || scheme === "https") {
    return GIT_URL.test(given) ? gitAt(cwd, given) : serverAt(given);
  }
  if (scheme && engineFor(scheme)) {
    const address = locate(cwd, given).engine ?? given;
    return { kind: "store", name: withoutPassword(address), address };
  }
  const folder = resolve(cwd, given);
  const has = (...names: string[]) => names.every((name) => existsSync(join(folder, name)));
  if (has(MANIFEST)) return { kind: "folder", name: folder, address: folder };
  const store = STORES.map((path) => join(folder, path)).find(isStore);
  if (store) return { kind: "store", name: store, address: store };
  if (has(".git") || has("HEAD", "objects") || GIT_URL.test(given)) return gitAt(cwd, given);
  if (!scheme) return { kind: "folder", name: folder, address: folder };
  return fail(
    "INVALID_INPUT",
    `There is no kind of remote for "${scheme}:" addresses.`,
    `Name a folder, a git remote, ${ENGINE_EXAMPLES} or https://…; put \`git+\` before any other address of git's.`,
  );
}

/** With `isReadOnly`, a folder is neither made nor changed. */
export async function openRemote(
  call: Call,
  remote: Remote,
  isReadOnly: boolean,
): Promise<Replica> {
  const { place, catalogue } = call.workspace;
  const { kind, name, address, pushAddress, token } = remote;
  if (kind === "folder") return openFolder(call, address, isReadOnly ? "read" : "write");
  if (kind === "git")
    return openGitRemote(call, { name, url: address, pushUrl: pushAddress }, isReadOnly);
  if (kind === "server")
    return openServer(address, token ?? process.env.COUNTERSIGN_TOKEN, call.signal);
  if (address === (place.engine ?? place.store)) {
    fail("INVALID_INPUT", `${name} is this store itself.`, "Name another.");
  }
  const log = await openLog(address);
  return { ...logReplica({ log, catalogue }, name), close: () => log.close() };
}

function gitAt(cwd: string, url: string): Remote {
  const address = /^[^/\\]{2,}:/.test(url) ? url : resolve(cwd, url);
  // Over HTTP even the user's name may be a token.
  const name = withoutPassword(address.replace(/^(https?:\/\/)[^/]*@/i, "$1"));
  return { kind: "git", name, address };
}

function serverAt(given: string): Remote {
  if (!URL.canParse(given)) fail("INVALID_INPUT", "That address is not a URL.", "Check it.");
  const { origin, pathname } = new URL(given);
  const address = origin + pathname.replace(/\/+$/, "");
  return { kind: "server", name: address, address };
}

const remoteName = z.string().regex(/^\w[\w.-]*$/, "use letters, digits, dots and dashes");
const listing = z.object({
  remotes: z.array(
    z.object({ name: z.string(), kind: remoteKind, address: z.string(), hasToken: z.boolean() }),
  ),
});

export const listRemotes = defineOperation({
  name: "remote.list",
  summary: "List the remotes that you have named",
  access: "read",
  local: true,
  input: z.object({}),
  output: listing,
  run: ({ workspace }) => list(workspace.place),
});

export const addRemote = defineOperation({
  name: "remote.add",
  summary: "Give a remote a name, or change what the name stands for",
  access: "write",
  local: true,
  input: z.object({
    name: remoteName,
    address: z.string().min(1),
    token: z
      .string()
      .trim()
      .min(1, "must not be empty")
      .optional()
      .describe("A server's token, which is kept in your own folder"),
  }),
  output: listing,
  async run({ workspace: { place }, cwd }, { name, address: given, token }) {
    const remote = await findAddress(cwd, place.root, given);
    if (token && remote.kind !== "server") {
      fail("INVALID_INPUT", "Only a Countersign server takes a token.", "Leave the token out.");
    }
    const address = remote.kind === "git" ? `git+${remote.address}` : remote.address;
    const others = (await readRemotes(place)).filter((each) => each.name !== name);
    await writeRemotes(place, [...others, { name, address, token }]);
    return list(place);
  },
});

export const removeRemote = defineOperation({
  name: "remote.remove",
  summary: "Forget a remote's name and token; what it holds stays there",
  access: "write",
  local: true,
  input: z.object({ name: z.string() }),
  output: listing,
  async run({ workspace: { place } }, { name }) {
    const all = await readRemotes(place);
    const others = all.filter((each) => each.name !== name);
    if (others.length === all.length) {
      fail("NOT_FOUND", `No remote is named "${name}".`, "`countersign remote` lists them.");
    }
    await writeRemotes(place, others);
    return list(place);
  },
});

async function list(place: Place) {
  const remotes = (await readRemotes(place)).map(({ name, address, token }) => {
    const remote = remoteAt(place.root, address);
    return { name, kind: remote.kind, address: remote.name, hasToken: token !== undefined };
  });
  return { remotes };
}
