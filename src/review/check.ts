import * as z from "zod";
import { limits, requireSize } from "../base/limits.ts";
import { act, type Outcome } from "../store/workspace/action.ts";
import type { EventOf } from "../store/workspace/feature.ts";
import { idInput, titleInput } from "../store/workspace/fields.ts";
import { withoutLocalPaths } from "../store/workspace/local-paths.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Action, Workspace } from "../store/workspace/workspace.ts";
import { lastRuns } from "./check-results.ts";
import { checkRecorded, type Revision } from "./events.ts";
import { findTarget } from "./load.ts";

type Check = EventOf<typeof checkRecorded>;

export interface CheckResult
  extends Pick<Check["payload"], "exitCode" | "durationMs" | "observed"> {
  name: string;
  command?: string;
  output?: string | Uint8Array;
  note?: string;
}

export const checked = z.object({
  checkId: z.string(),
  proposalId: z.string(),
  revisionId: z.string(),
  exitCode: z.int(),
  durationMs: z.int().nullable(),
  observed: z.boolean(),
  note: z.string().nullable(),
});

export const reportCheck = defineOperation({
  name: "check.report",
  summary: "Record the result of a check that ran elsewhere; it is shown as reported",
  access: "write",
  input: z.object({
    proposal: idInput,
    name: titleInput.describe("What was checked"),
    exitCode: z.int().describe("0 for a pass"),
    output: z.string().optional().describe("What it printed"),
    durationMs: z.int().nonnegative().optional().describe("How long it took"),
  }),
  output: checked,
  async run(call, { proposal, ...result }) {
    requireSize("The output", Buffer.byteLength(result.output ?? ""), limits.checkOutputBytes);
    const outcome = await act(call, async (action) => {
      const { revision } = await findTarget(call.workspace, proposal);
      return recordCheck(action, revision, { ...result, observed: false });
    });
    return describeChecked(call.workspace, outcome);
  },
});

export async function recordCheck(action: Action, revision: Revision, result: CheckResult) {
  const keep = (value: string | Uint8Array) => {
    const given = Buffer.from(value).toString();
    const shortened = withoutLocalPaths(action.workspace.place, given);
    // Output need not be UTF-8, so its own bytes are kept wherever they can be.
    return action.text(shortened === given ? value : shortened);
  };
  const text = (value?: string | Uint8Array) => (value?.length ? keep(value) : undefined);
  const { exitCode, durationMs, observed } = result;
  const name = withoutLocalPaths(action.workspace.place, result.name);
  return action.record(checkRecorded, revision.subject, {
    revision: revision.id,
    name: action.text(name),
    command: text(result.command),
    output: text(result.output),
    note: text(result.note),
    exitCode,
    durationMs,
    observed,
    follows: await lastRuns(action.workspace, revision, name),
  });
}

export async function describeChecked(
  { ledger }: Workspace,
  { id, subject, payload }: Outcome<Check["payload"]>,
) {
  return {
    checkId: id,
    proposalId: subject,
    revisionId: payload.revision,
    exitCode: payload.exitCode,
    durationMs: payload.durationMs ?? null,
    observed: payload.observed,
    note: await ledger.text(payload.note),
  };
}
