import { eventById } from "../../store/views/events.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { summarize } from "./log.ts";

/** Those of the events that are here, in the order given. */
export async function summarizeEvents(workspace: Workspace, ids: readonly string[]) {
  const { db } = workspace;
  const events = ids.flatMap((id) => eventById(db, id) ?? []);
  return Promise.all(events.map((event) => summarize(workspace, event)));
}
