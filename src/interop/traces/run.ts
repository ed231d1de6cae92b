import type { LedgerEvent } from "../../store/ledger/event.ts";
import { act } from "../../store/workspace/action.ts";
import type { Action, Call, Workspace } from "../../store/workspace/workspace.ts";
import type { Trace } from "./files.ts";

/** A trace on its way through its own store. */
export interface Run extends Trace {
  workspace: Workspace;
  call: Call;
  write<Payload>(
    decide: (action: Action) => LedgerEvent<Payload> | Promise<LedgerEvent<Payload>>,
  ): Promise<LedgerEvent<Payload>>;
}

/** Keys and salts follow from the manifest's id, so every run records the very same events. */
export function startRun(trace: Trace, workspace: Workspace): Run {
  const call: Call = {
    workspace,
    actor: "agent:trace",
    cwd: workspace.place.root,
    requestId: trace.manifest.id,
    signal: new AbortController().signal,
    report: () => {},
    body: [],
  };
  let writes = 0;
  return { ...trace, workspace, call, write: (decide) => act(call, decide, String(writes++)) };
}
