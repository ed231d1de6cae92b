import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { geminiCli } from "./gemini-cli.ts";
import { opencode } from "./opencode.ts";
import { vscode } from "./vscode.ts";

export const clients = {
  "claude-code": claudeCode,
  codex,
  copilot,
  cursor,
  "gemini-cli": geminiCli,
  opencode,
  vscode,
};

export type ClientName = keyof typeof clients;
export const clientNames = Object.keys(clients) as ClientName[];
