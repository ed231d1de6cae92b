import { factById } from "../../store/views/events.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { summarize } from "./log.ts";

/** Those of the events that are here, in the order given. */
export async function summarizeEvents(workspace: Workspace, ids: readonly string[]) {
  const { db } = workspace;
  const facts = ids.flatMap((id) => factById(db, id) ?? []);
  return Promise.all(facts.map((fact) => summarize(workspace, fact)));
}
