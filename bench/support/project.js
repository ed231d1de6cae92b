import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { importSource } from "../../test/support/source.js";

const { invokeNamed, openStore } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
);

/** An empty repository and its store, with an agent and a person who call the real operations. */
export async function openProject(cwd) {
  mkdirSync(cwd);
  const identity = ["-c", "user.name=Builder", "-c", "user.email=builder@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd });
  git("init", "--quiet", "--initial-branch=main");
  git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--no-verify", "--message=Start");
  const workspace = await openStore(cwd);
  const as = (actor) => (name, input) => invokeNamed(name, { workspace, cwd, actor }, input);
  const [agent, person] = [as("agent:bench"), as("person:bench@example.com")];
  const write = (path, code) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), `${code}\n`);
  };
  const decide = ({ revisionId }, value, message) =>
    person("decide", { revision: revisionId, value, message });
  const propose = (title, path, code) => {
    write(path, code);
    return agent("propose", { title, paths: [path], new: true });
  };
  return { workspace, agent, person, write, decide, propose };
}
