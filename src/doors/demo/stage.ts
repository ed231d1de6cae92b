import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { git } from "../../base/git.ts";
import type { Caller, Workspace } from "../../store/workspace/workspace.ts";
import { type Input, invokeNamed, type OperationName } from "../operations/registry.ts";

const CONVERSATION = {
  key: "demo",
  client: "claude-code",
  id: "7d1f0c52-3b8e-4a67-9c14-5e2ab6f093d8",
  model: "claude-opus-4-6",
};

export type Stage = ReturnType<typeof stageOn>;

/** The demo's repository, and actors who work in it through the real operations. */
export function stageOn(workspace: Workspace, person: string) {
  const cwd = workspace.place.root;
  const as =
    (actor: string, conversation?: Caller["conversation"]) =>
    <Name extends OperationName>(name: Name, input: Input<Name>) =>
      invokeNamed(name, { workspace, actor, cwd, conversation }, input);
  return {
    workspace,
    as,
    person: as(person),
    agent: as("agent:builder", CONVERSATION),
    git: (...args: string[]) => demoGit(cwd, args),
    commit: async (message: string): Promise<void> => {
      await demoGit(cwd, ["add", "--all"]);
      await demoGit(cwd, ["commit", "--message", message]);
    },
    write: async (files: Record<string, string>): Promise<void> => {
      for (const [path, text] of Object.entries(files)) {
        await mkdir(dirname(join(cwd, path)), { recursive: true });
        await writeFile(join(cwd, path), text);
      }
    },
  };
}

/** The user's own hooks, line endings and signing key have no part in a throwaway repository. */
export function demoGit(cwd: string, args: string[]) {
  const settings = [
    "user.name=Demo",
    "user.email=demo@example.com",
    "commit.gpgSign=false",
    "core.hooksPath=none",
    "core.autocrlf=false",
  ];
  return git([...settings.flatMap((setting) => ["-c", setting]), ...args], { cwd });
}
