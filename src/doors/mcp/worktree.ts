import * as z from "zod";
import { worktreeNamed } from "../../agents/worktree.ts";
import type { Caller } from "../../store/workspace/workspace.ts";

export const worktree = z.string().optional().describe("Its path, if you work in a linked one");

/** The caller, moved to the worktree that the agent names. */
export async function from(given: string | undefined, caller: Caller): Promise<Caller> {
  return given ? { ...caller, cwd: await worktreeNamed(caller.cwd, given) } : caller;
}
