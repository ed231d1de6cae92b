import { existsSync } from "node:fs";
import { unless } from "../../base/errors.ts";
import { invoke } from "../../store/workspace/operation.ts";
import type { Caller } from "../../store/workspace/workspace.ts";
import { remind } from "../context/reminder.ts";
import { isSameRepository } from "../worktree.ts";
import { asConversation, ownProposals } from "./conversation.ts";
import type { Conversation, HookAnswer } from "./events.ts";
import { folderOf, isFirstTelling, readRecord, toldKeys } from "./record.ts";
import type { Host } from "./respond.ts";

/** The rules and rejections of files that the conversation has not edited before. */
export async function remindOfFiles(
  host: Host,
  conversation: Conversation,
  paths: string[],
): Promise<HookAnswer> {
  const { cwd } = conversation;
  const folder = folderOf(conversation);
  const record = readRecord(folder);
  const project = record && existsSync(record.project) ? record.project : cwd;
  // In a worktree that the agent entered, paths start from that worktree's root.
  const opened = await host.open(
    cwd === project || (await isSameRepository(project, cwd)) ? cwd : project,
  );
  const caller = asConversation(opened, folder, { ...conversation, project, parent: process.ppid });
  // A file outside the project has no rules.
  const context = await unless(["INVALID_INPUT"], remindOnce(caller, folder, "edit", { paths }));
  return context ? { context } : {};
}

export function remindOfPrompt(caller: Caller, folder: string, prompt: string) {
  return remindOnce(caller, folder, "prompt", { prompt });
}

/** What a prompt brought is told again before an edit, when it is about to matter. */
async function remindOnce(
  caller: Caller,
  folder: string,
  moment: string,
  topic: { prompt?: string; paths?: string[] },
) {
  const prefix = `${moment} `;
  const told = toldKeys(folder)
    .filter((key) => key.startsWith(prefix))
    .map((key) => key.slice(prefix.length));
  // What was said of its own proposals reaches it as news.
  const own = (await ownProposals(caller)).map(({ id }) => `objections ${id}`);
  const except = [...told, ...own];
  const { text, keys } = await invoke(remind, caller, { ...topic, except });
  for (const key of keys) isFirstTelling(folder, prefix + key);
  return text;
}
