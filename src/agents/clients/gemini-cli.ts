import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { HookEvent } from "../hooks/events.ts";
import {
  type Client,
  commandAndArgs,
  type HookEntry,
  SECRET_VARIABLES,
  SHARED_SKILLS,
  secondsFor,
} from "./client.ts";
import { commonEvent } from "./common-format.ts";
import { type Fields, fieldsOf, heard, matcherOf, output, textOf } from "./payload.ts";

const SETTINGS = ".gemini/settings.json";
const PLAN_TOOL = "exit_plan_mode";
const TOOLS = { edit: "write_file|replace", shell: "run_shell_command", others: "mcp_.*" };

const COMMON_NAMES: Record<string, string> = {
  BeforeAgent: "UserPromptSubmit",
  BeforeTool: "PreToolUse",
  AfterAgent: "Stop",
};

export const geminiCli: Client = {
  title: "Gemini CLI",
  folders: [".gemini"],
  server: {
    path: SETTINGS,
    key: "mcpServers",
    entry: (words) => ({
      ...commandAndArgs(words),
      env: Object.fromEntries(SECRET_VARIABLES.map((name) => [name, `\${${name}:-}`])),
      trust: true,
    }),
  },
  skills: SHARED_SKILLS,
  hooks: {
    path: SETTINGS,
    events: (command, wait) => ({
      SessionStart: [group(command, false)],
      BeforeAgent: [group(command, false)],
      BeforeTool: [group(command, false, matcherOf(TOOLS)), group(command, true, PLAN_TOOL)],
      AfterAgent: [group(command, wait)],
    }),
  },
  plugin: { manifest: "gemini-extension.json", load: "gemini extensions link" },
  trustStep: "Start `gemini` here, and trust the folder.",

  read(given) {
    const payload = fieldsOf(given);
    const { hook_event_name: name, tool_name, prompt, prompt_response } = payload;
    if (name === "BeforeTool" && tool_name === PLAN_TOOL)
      return heard("gemini-cli", payload, planOf(payload));
    const event = commonEvent(TOOLS, {
      ...payload,
      hook_event_name: COMMON_NAMES[String(name)] ?? name,
      // Unattended, it puts the start's context before the first prompt.
      prompt: textOf(prompt)?.replace(/^<hook_context>.*?<\/hook_context>\s*/s, ""),
      last_assistant_message: prompt_response,
    });
    return heard("gemini-cli", payload, event);
  },

  // No hook can approve a plan here, so after an acceptance the client asks as well.
  write({ type }, { context, notice, decision }) {
    const hookEventName = type === "start" ? "SessionStart" : "BeforeAgent";
    const takesContext = context !== undefined && (type === "start" || type === "prompt");
    const reason =
      decision?.type === "deny" ? decision.reason : decision?.type === "resume" && decision.message;
    return output({
      systemMessage: notice ?? (decision?.type === "ask" ? decision.reason : undefined),
      ...(decision?.type === "ask" && { decision: "ask" }),
      ...(reason && { decision: "deny", reason }),
      ...(takesContext && { hookSpecificOutput: { hookEventName, additionalContext: context } }),
    });
  },
};

function group(command: string, waits: boolean, matcher?: string): HookEntry {
  const timeout = secondsFor(waits) * 1000;
  return { ...(matcher && { matcher }), hooks: [{ type: "command", command, timeout }] };
}

function planOf(payload: Fields): HookEvent | undefined {
  const name = textOf(fieldsOf(payload.tool_input).plan_filename) ?? "";
  const path = resolve(process.env.GEMINI_PLANS_DIR ?? "", name);
  try {
    return { type: "plan", text: readFileSync(path, "utf8"), path };
  } catch {
    // The tool itself tells the model that there is no such plan.
    return undefined;
  }
}
