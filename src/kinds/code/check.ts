import * as z from "zod";
import { hasCode, messageOf } from "../../base/errors.ts";
import { shellWord } from "../../base/terminal.ts";
import { checked, describeChecked, recordCheck } from "../../review/check.ts";
import type { checkRecorded } from "../../review/events.ts";
import { findTarget } from "../../review/load.ts";
import { act, firstOutcome } from "../../store/workspace/action.ts";
import type { EventOf } from "../../store/workspace/feature.ts";
import { idInput, titleInput } from "../../store/workspace/fields.ts";
import { withoutFolders, withoutLocalPaths } from "../../store/workspace/local-paths.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { readFileList } from "./file-list.ts";
import { changeOf } from "./files.ts";
import { pathsThatDiffer } from "./mismatch.ts";
import { listPaths } from "./paths.ts";
import { runCommand } from "./run-command.ts";
import { argument, type CodeChange } from "./schema.ts";
import { fitTitle } from "./title.ts";
import { findWorktree } from "./worktree.ts";

const checkInput = z.object({
  proposal: idInput.describe("A proposal, for its latest revision, or one revision"),
  command: z
    .array(argument)
    .refine(([program]) => Boolean(program), "name a program to run")
    .describe("The program and its arguments; there is no shell"),
  name: titleInput.optional().describe("By default, the command"),
});

export const check = defineOperation({
  name: "check",
  summary: "Run a command and record its result on a revision",
  access: "write",
  local: true,
  input: checkInput,
  output: checked,
  async run(call, input) {
    // A repeated request must not run the command again.
    const earlier = await firstOutcome<EventOf<typeof checkRecorded>["payload"]>(call);
    return describeChecked(call.workspace, earlier ?? (await runCheck(call, input)));
  },
});

async function runCheck(call: Call, input: z.output<typeof checkInput>) {
  const { revision } = await findTarget(call.workspace, input.proposal);
  const change = changeOf(revision);
  const before = await mismatch(call, change, "Before");
  const result = await runCommand(input.command, call);
  const note = before ?? (await mismatch(call, change, "After"));

  const observed = note === undefined;
  return act(call, async (action) =>
    recordCheck(action, revision, { ...result, ...checkWords(call, input), observed, note }),
  );
}

/** A check's name and command, as they are recorded. */
export function checkWords({ workspace }: Call, check: { command: string[]; name?: string }) {
  const [program = "", ...words] = check.command.map((word) =>
    withoutLocalPaths(workspace.place, word),
  );
  const command = [withoutFolders(program), ...words].map(shellWord).join(" ");
  return { command, name: check.name ?? fitTitle(command) };
}

/** Why the working tree is not the revision, if it is not. */
async function mismatch({ cwd, workspace }: Call, change: CodeChange, when: "Before" | "After") {
  if (change.hunksOnly) return "The revision holds only hunks, so no files can be matched to it.";
  const files = await readFileList(workspace.ledger, change.files);
  try {
    const paths = await pathsThatDiffer(await findWorktree(cwd), change.baseCommit, files);
    if (paths.length === 0) return undefined;
    return `${when} the command ran, the files differed from the revision in ${listPaths(paths)}.`;
  } catch (error) {
    if (!hasCode(error, "NOT_A_REPOSITORY", "MERGE_CONFLICT", "LIMIT_EXCEEDED", "GIT_FAILED")) {
      throw error;
    }
    return `${when} the command ran, the files could not be compared. ${messageOf(error)}`;
  }
}
