import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { openStore } from "../../../src/doors/operations/open.ts";
import { invokeNamed } from "../../../src/doors/operations/registry.ts";
import { scratchFolder } from "../../support/folders.js";

export const PEOPLE = ["person:reviewer@example.com", "person:second@example.com"];
export const AUTHOR = "agent:author";

/** A remote, the author's clone and a second one. Each clone has a store, synced through a folder. */
export async function openWorld(files) {
  const folder = scratchFolder();
  const top = checkout(folder);
  const origin = pathToFileURL(join(folder, "origin")).href;
  const clone = (name, ...options) => {
    rmSync(join(folder, name), { recursive: true, force: true });
    top.git("clone", "--template=", ...options, origin, name);
    return checkout(join(folder, name));
  };
  top.git("init", "--bare", "--template=", "--initial-branch=main", "origin");
  const first = clone("home");
  first.git("switch", "--orphan", "main");
  for (const [path, lines] of Object.entries(files)) first.write(path, lines);
  first.commit();
  first.git("push", "origin", "main");
  const home = withStore(first, await openStore(first.root));
  const second = clone("replica");
  const replica = withStore(second, await openStore(second.root));
  const sync = (side) => side.ask(PEOPLE[0], "sync", { remote: join(folder, "shared") });

  return {
    home,
    replica,

    /** Gives the replica the author's commits and events. */
    async publish(branch) {
      home.git("push", "--force", "origin", "main", branch);
      replica.git("fetch", "origin");
      replica.git("switch", "--force-create", branch, `origin/${branch}`);
      await sync(home);
      await sync(replica);
    },

    async hearBack() {
      await sync(replica);
      await sync(home);
    },

    /** A clone as CI makes it, which reads the replica's store. */
    shallowClone: (...options) => withStore(clone("shallow", ...options), replica.workspace),

    async close() {
      await Promise.all([home.workspace.close(), replica.workspace.close()]);
    },
  };
}

function withStore(repo, workspace) {
  const ask = (actor, name, input = {}) =>
    invokeNamed(name, { workspace, actor, cwd: repo.root }, input);
  return { ...repo, workspace, ask };
}

function checkout(root) {
  const env = { ...process.env, GIT_EDITOR: "true" };
  const options = { cwd: root, env, encoding: "utf8", stdio: "pipe" };
  const git = (...args) => execFileSync("git", args, options).trim();
  return {
    root,
    git,
    succeeds: (args, input) => spawnSync("git", args, { ...options, input }).status === 0,
    shell: (command) => execFileSync("sh", ["-c", command], options),
    paths: () => readdirSync(root).filter((name) => name.endsWith(".txt")),
    read: (path) => readFileSync(join(root, path), "utf8").match(/.+/g) ?? [],

    /** A file with no lines is deleted. */
    write(path, lines) {
      if (lines.length === 0) rmSync(join(root, path));
      else writeFileSync(join(root, path), `${lines.join("\n")}\n`);
    },

    commit() {
      git("add", "--all");
      spawnSync("git", ["commit", "--message", "Work"], options);
    },
  };
}
