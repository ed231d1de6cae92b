import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput, messageInput, pageSize } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { lookUpWithDrafts } from "../../store/workspace/watcher.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { exclusionReport, finding, findSecrets } from "./findings.ts";
import { secretOverridden } from "./overrides.ts";

const subject = idInput
  .optional()
  .describe("A proposal, document or other subject, or one of its events; else the whole store");

export const listSecrets = defineOperation({
  name: "secrets.list",
  summary: "List what looks like a secret in stored content, without showing it",
  access: "read",
  input: z.object({ subject, limit: pageSize(200).describe("How many to list") }),
  output: z.object({
    open: z.int(),
    overridden: z.int(),
    findings: z.array(finding).describe("Open ones first, up to the limit"),
    exclusions: z.array(exclusionReport),
    warnings: z.array(z.string()),
  }),
  async run({ workspace }, input) {
    const { findings, ...rest } = await findingsOf(workspace, input.subject);
    const open = findings.filter(({ status }) => status === "open");
    const overridden = findings.filter(({ status }) => status !== "open");
    const listed = [...open, ...overridden].slice(0, input.limit);
    return { open: open.length, overridden: overridden.length, findings: listed, ...rest };
  },
});

export const overrideSecret = defineOperation({
  name: "secrets.override",
  summary: "Record that a finding is no secret, wherever the same text appears",
  access: "person",
  input: z.object({ finding: idInput, subject, message: messageInput.optional().describe("Why") }),
  output: z.object({ overrideId: z.string() }),
  async run(call, input) {
    const { workspace } = call;
    const { id } = await act(call, async (action) => {
      const { content, offset } = await findFinding(workspace, input.finding, input.subject);
      const [form, hash] = content.split(":");
      const reason = input.message ? action.text(input.message) : undefined;
      const payload = secretOverridden.payload.parse({ form, hash, offset, reason });
      return action.record(secretOverridden, action.newSubject(), payload);
    });
    if (workspace.db.get("SELECT 1 FROM events WHERE id = ? AND NOT counts", id)) {
      call.report("It takes no effect until your key is enrolled: see `countersign trust`.");
    }
    return { overrideId: id };
  },
});

async function findingsOf(workspace: Workspace, id: string | undefined) {
  if (!id) return findSecrets(workspace, "store");
  const found = await lookUpWithDrafts(workspace, id);
  return findSecrets(workspace, { subjects: [found.subject] });
}

async function findFinding(workspace: Workspace, given: string, within: string | undefined) {
  const { findings } = await findingsOf(workspace, within);
  const [found, other] = findings.filter(({ id }) => id.startsWith(given.toLowerCase()));
  if (other) fail("INVALID_INPUT", `"${given}" starts more than one finding.`, "Type more of it.");
  return (
    found ?? fail("NOT_FOUND", "No finding has that id.", "`countersign secrets` lists their ids.")
  );
}
