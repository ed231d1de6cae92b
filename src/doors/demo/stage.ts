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
    git: (...args: string[]) => git(args, { cwd }),
    commit: async (message: string): Promise<void> => {
      await git(["add", "--all"], { cwd });
      await git(["commit", "--message", message], { cwd });
    },
    write: async (files: Record<string, string>): Promise<void> => {
      for (const [path, text] of Object.entries(files)) {
        await mkdir(dirname(join(cwd, path)), { recursive: true });
        await writeFile(join(cwd, path), text);
      }
    },
  };
}
