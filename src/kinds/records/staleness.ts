import * as z from "zod";
import { staleSubjects } from "../../store/workspace/watcher.ts";
import type { Staleness, Workspace } from "../../store/workspace/workspace.ts";
import { addressOf } from "./collections.ts";

export const staleness = z
  .object({ reason: z.string(), proposalId: z.string().nullable() })
  .nullable()
  .describe("Why a fact waits to be reconfirmed");

/** By subject. Only memory entries cite code, so nothing else pays for the look. */
export async function staleAmong(
  workspace: Workspace,
  subjects: readonly string[],
): Promise<Map<string, Staleness>> {
  const memories = subjects.filter((subject) => addressOf(subject).collection === "memory");
  return memories.length > 0 ? staleSubjects(workspace, memories) : new Map();
}
