import * as z from "zod";
import { enteredWorktree } from "../../agents/hooks/conversation.ts";
import { worktreeNamed } from "../../agents/worktree.ts";
import type { Caller } from "../../store/workspace/workspace.ts";

export const worktree = z.string().optional().describe("Its path, if you work in a linked one");

/** The caller, moved to the worktree that the agent names, or was seen to enter. */
export async function from(given: string | undefined, caller: Caller): Promise<Caller> {
  const cwd = given
    ? await worktreeNamed(caller.cwd, given)
    : caller.conversation && (await enteredWorktree(caller));
  return cwd ? { ...caller, cwd } : caller;
}
