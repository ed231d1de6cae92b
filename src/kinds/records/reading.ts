import { invoke } from "../../store/workspace/operation.ts";
import type { Caller, Reading, Target } from "../../store/workspace/workspace.ts";
import { show } from "./show.ts";

export async function read(caller: Caller, target: Target): Promise<Reading | undefined> {
  if ("version" in target) return undefined;
  const id = "name" in target ? target.name : target.subject;
  const { collection, versionId, heads, stale, proposals, state } = await invoke(show, caller, {
    id,
  });
  return {
    about: { collection, versionId, heads: heads.length > 1 && heads, stale, proposals },
    content: state,
  };
}
