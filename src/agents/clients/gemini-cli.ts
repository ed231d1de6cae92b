import { appendFileSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { decodeText } from "../../base/text.ts";
import type { HookEvent } from "../hooks/events.ts";
import {
  type Client,
  commandAndArgs,
  type HookEntry,
  neverFailing,
  SECRET_VARIABLES,
  SHARED_SKILLS,
  secondsFor,
} from "./client.ts";
import { commonEvent } from "./common-format.ts";
import {
  commandMatcherOf,
  type Fields,
  fieldsOf,
  heard,
  matcherOf,
  output,
  textOf,
} from "./payload.ts";

const SETTINGS = ".gemini/settings.json";
const PLAN_TOOL = "exit_plan_mode";
const TOOLS = { edit: "write_file|replace", shell: "run_shell_command", others: "mcp_.*" };

const COMMON_NAMES: Record<string, string> = {
  BeforeAgent: "UserPromptSubmit",
  BeforeTool: "PreToolUse",
  AfterTool: "PostToolUse",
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
  rules: { paths: ["GEMINI.md"], includes: true },
  hooks: {
    path: SETTINGS,
    events: (command, wait) => ({
      SessionStart: [group(command, false)],
      BeforeAgent: [group(neverFailing(command), false)],
      BeforeTool: [
        group(neverFailing(command), false, matcherOf(TOOLS)),
        // A plan must not pass a hook that crashes. Exit code 1 would let it, so that is made 11.
        group(`${command}; exit "$?$?"`, true, PLAN_TOOL),
      ],
      AfterTool: [group(neverFailing(command), false, commandMatcherOf(TOOLS))],
      AfterAgent: [group(neverFailing(command), wait)],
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

  write(event, { context, notice, decision }) {
    if (decision?.type === "deny")
      return { decision: "deny", reason: decision.reason, systemMessage: notice };
    if (decision?.type === "resume") return { decision: "deny", reason: decision.message };
    // Unattended, it approves a plan by itself, even when told to ask.
    if (decision?.type === "ask" && event.type === "plan")
      return { decision: "deny", reason: `${decision.reason} Stop, and tell your person.` };
    if (decision?.type === "ask") return { decision: "ask", systemMessage: decision.reason };
    // It takes no context before a tool, but has the model read the approved plan.
    if (event.type === "plan" && event.path && context)
      appendFileSync(event.path, `\n\n${context}\n`);
    const hookEventName = event.type === "start" ? "SessionStart" : "BeforeAgent";
    const isTaken = context !== undefined && (event.type === "start" || event.type === "prompt");
    return output({
      systemMessage: notice,
      hookSpecificOutput: isTaken ? { hookEventName, additionalContext: context } : undefined,
    });
  },
};

function group(command: string, waits: boolean, matcher?: string): HookEntry {
  const timeout = secondsFor(waits) * 1000;
  return { ...(matcher && { matcher }), hooks: [{ type: "command", command, timeout }] };
}

function planOf(payload: Fields): HookEvent {
  const name = textOf(fieldsOf(payload.tool_input).plan_filename) ?? "";
  const path = resolve(process.env.GEMINI_PLANS_DIR ?? "", name);
  try {
    return { type: "plan", text: decodeText(readFileSync(path)), path };
  } catch {
    // An empty plan is refused. The client might find a file that this did not, and approve it.
    return { type: "plan", text: "", path };
  }
}
