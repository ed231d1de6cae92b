import type { Caller } from "../../store/workspace/workspace.ts";
import type { Conversation, HookAnswer, HookEvent, HookOptions } from "./events.ts";
import { folderOf, isFirstTelling, noteToolCall } from "./record.ts";
import { mayPush } from "./shell.ts";

/** What a hook needs of the process that runs it. */
export interface Host {
  /** Opens the store that serves a folder. */
  open(cwd: string): Promise<Caller>;
  /** Brings a page of the workbench before the person while `work` runs, however long that takes. */
  showing<Result>(page: string, work: () => Promise<Result>): Promise<Result>;
}

/** Of tool calls, only a push and a file's first edit open the store or run git. */
export async function respond(
  host: Host,
  conversation: Conversation,
  event: HookEvent,
  options: HookOptions,
): Promise<HookAnswer> {
  if (event.type === "shell-end") {
    const { noteCommandEnd } = await import("./authorship.ts");
    // Where that fails, the command only counts as still running.
    await noteCommandEnd(folderOf(conversation), conversation.cwd).catch(() => {});
    return {};
  }
  if (event.type === "edit" || (event.type === "shell" && !isGuarded(event, options))) {
    const paths = event.type === "edit" ? event.paths : undefined;
    const folder = folderOf(conversation);
    noteToolCall(folder, conversation.cwd, paths);
    const first = paths?.filter((path) => isFirstTelling(folder, `file ${path}`)) ?? [];
    if (first.length === 0) return {};
    const { remindOfFiles } = await import("./reminders.ts");
    return remindOfFiles(host, conversation, first);
  }
  const { answer } = await import("./answer.ts");
  return answer(host, conversation, event, options);
}

/** The person's work goes on, and they are told of each fault once. Only a push or a plan is held back. */
export function answerToFailure(
  conversation: Conversation,
  event: HookEvent,
  options: HookOptions,
  cause: string,
): HookAnswer {
  if (isGuarded(event, options) && event.type === "shell" && /\bpush\b/.test(event.command)) {
    const reason =
      "Countersign could not check this push. Ask your person to run `countersign doctor`.";
    return { decision: { type: "deny", reason }, notice: `Countersign refused a push: ${cause}` };
  }
  if (event.type === "plan")
    return { decision: { type: "ask", reason: `Countersign could not review the plan: ${cause}` } };
  const notice = `Countersign's hook failed, and the agent goes on without it: ${cause}`;
  try {
    return isFirstTelling(folderOf(conversation), notice) ? { notice } : {};
  } catch {
    // Where nothing can be remembered, the end of a turn is the one place to say it.
    return event.type === "turn-end" ? { notice } : {};
  }
}

function isGuarded(event: HookEvent, { guard }: HookOptions): boolean {
  return guard && event.type === "shell" && mayPush(event.command);
}
