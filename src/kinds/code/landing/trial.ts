import { join } from "node:path";
import { hasCode, unless } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { checkWords } from "../check.ts";
import { fromNulSeparated, listPaths } from "../paths.ts";
import { runCommand } from "../run-command.ts";
import { type Git, run } from "../scratch.ts";
import { worktreeRoots } from "./commit.ts";

export interface Check {
  command: string[];
  name?: string;
}

export type Trial = ReturnType<typeof trialIn>;

/** Runs a check on commits in a scratch worktree. Ignored files, such as builds, stay between runs. */
export function trialIn(call: Call, repository: Git, scratch: string, check: Check) {
  const cwd = join(scratch, `land-${process.pid}`);
  const inside = { ...repository, cwd };
  let isMade = false;

  async function runOn(commit: string) {
    if (!isMade) {
      await removeAbandoned(repository);
      await run(repository, ["worktree", "add", "--detach", "--no-checkout", cwd, commit]);
      isMade = true;
    }
    await run(inside, ["checkout", "--force", "--detach", "--no-recurse-submodules", commit]);
    await run(inside, ["clean", "-ffd"]);
    const result = await runCommand(check.command, { ...call, cwd });
    const edited = fromNulSeparated(await run(inside, ["diff", "--name-only", "-z", commit, "--"]));
    const note = edited.length > 0 ? `The command changed ${listPaths(edited)}.` : undefined;
    return { ...result, ...checkWords(call, check), observed: !note, note };
  }

  return {
    on: memoize((commit) => commit, runOn),
    close: async () => isMade && remove(repository, cwd),
  };
}

function remove(repository: Git, root: string) {
  return unless(["GIT_FAILED"], run(repository, ["worktree", "remove", "-ff", root]));
}

/** Those of runs that were killed. */
async function removeAbandoned(repository: Git): Promise<void> {
  for (const root of await worktreeRoots(repository)) {
    const [, pid] = /\/countersign-\w{6}\/land-(\d+)$/.exec(root) ?? [];
    try {
      if (pid) process.kill(Number(pid), 0);
    } catch (error) {
      if (hasCode(error, "ESRCH")) await remove(repository, root);
    }
  }
}
