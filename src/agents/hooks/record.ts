import * as fs from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import type { Snapshot } from "../../kinds/code/snapshot.ts";
import { homePath } from "../../store/workspace/home-path.ts";
import type { Conversation } from "./events.ts";

/**
 * What the hooks of one conversation remember between events, in the user's own folder. Every tool
 * call comes through here, so it loads no package and starts no process.
 */

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export interface ConversationRecord extends Omit<Conversation, "cwd"> {
  /** Where the conversation began, which decides its store. */
  project: string;
  /** The process that last started or resumed it. The same one starts the client's MCP server. */
  parent: number;
  /** Set from a prompt until the work that followed is proposed. */
  turn?: Turn;
  /** When the last turn's work was proposed. */
  endedAt?: number;
  /** The proposal of the last plan that was accepted. */
  plan?: string;
}

export interface Turn {
  at: number;
  prompt?: string;
  /** By worktree. */
  snapshots: Record<string, Snapshot>;
}

/** Without `paths`, the tool may have written any file. */
export interface ToolCall {
  at: number;
  cwd: string;
  paths?: string[];
  /** A command has ended, and `paths` is what it changed in these worktrees. */
  endedIn?: string[];
}

export function folderOf({ client, id, cwd }: Conversation): string {
  // An id is the client's text. As hexadecimal it is a safe name on any file system.
  const name = Buffer.from(id ?? cwd)
    .toString("hex")
    .slice(-160);
  return homePath("conversations", `${client}-${name}`);
}

export function allFolders(): string[] {
  const parent = homePath("conversations");
  return fs.existsSync(parent) ? fs.readdirSync(parent).map((name) => join(parent, name)) : [];
}

export function readRecord(folder: string): ConversationRecord | undefined {
  return readLines<ConversationRecord>(folder, "record.json")[0];
}

export function writeRecord(folder: string, record: ConversationRecord): void {
  const temporary = fileIn(folder, `record.${process.pid}`);
  fs.writeFileSync(temporary, JSON.stringify(record));
  fs.renameSync(temporary, join(folder, "record.json"));
}

/** Hooks of parallel tool calls run at once, so each appends a line. */
export function noteToolCall(folder: string, cwd: string, paths?: string[], endedIn?: string[]) {
  const call: ToolCall = { at: Date.now(), cwd, paths, endedIn };
  fs.appendFileSync(fileIn(folder, "tools.jsonl"), `${JSON.stringify(call)}\n`);
}

export function toolCalls(folder: string, since = 0): ToolCall[] {
  const stats = fs.statSync(join(folder, "tools.jsonl"), { throwIfNoEntry: false });
  // A file's time is coarser than the clock.
  if (!stats || stats.mtimeMs < since - 2000) return [];
  return readLines<ToolCall>(folder, "tools.jsonl").filter(({ at }) => at >= since);
}

/** True the first time that a conversation is told the thing that `key` names. */
export function isFirstTelling(folder: string, key: string): boolean {
  if (toldKeys(folder).includes(key)) return false;
  fs.appendFileSync(fileIn(folder, "told.jsonl"), `${JSON.stringify(key)}\n`);
  return true;
}

export function toldKeys(folder: string): string[] {
  return readLines<string>(folder, "told.jsonl");
}

export function forgetOldConversations(): void {
  for (const folder of allFolders()) {
    const stats = fs.statSync(folder, { throwIfNoEntry: false });
    if (stats && stats.mtimeMs < Date.now() - KEPT_MS)
      fs.rmSync(folder, { recursive: true, force: true });
  }
}

function fileIn(folder: string, name: string): string {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return join(folder, name);
}

/** A line that a crash cut short is skipped. */
function readLines<Line>(folder: string, name: string): Line[] {
  let text = "";
  try {
    text = fs.readFileSync(join(folder, name), "utf8");
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENOTDIR")) throw error;
  }
  return text.split("\n").flatMap((line): Line[] => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}
