import type { HookEvent } from "../hooks/events.ts";
import { type Client, commandAndArgs, neverFailing } from "./client.ts";
import { commonEvent, commonEvents, commonOutput, group } from "./common-format.ts";
import { type Fields, fieldsOf, heard, matcherOf, textOf } from "./payload.ts";

const SETTINGS = ".claude/settings.json";
const PLAN_TOOL = "ExitPlanMode";
const TOOLS = {
  edit: "Edit|MultiEdit|Write|NotebookEdit",
  shell: "Bash|PowerShell",
  others: "mcp__.*",
};

export const claudeCode: Client = {
  title: "Claude Code",
  folders: [".claude"],
  server: { path: ".mcp.json", key: "mcpServers", entry: commandAndArgs },
  skills: ".claude/skills",
  rules: { paths: ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"], includes: true },
  hooks: {
    path: SETTINGS,
    events(command, wait) {
      const events = commonEvents(command, wait, TOOLS);
      // Copilot CLI runs these too.
      const PreToolUse = [
        group(neverFailing(command), undefined, matcherOf(TOOLS)),
        group(neverFailing(command), "The plan", PLAN_TOOL),
      ];
      return { ...events, PreToolUse, PostToolUseFailure: events.PostToolUse };
    },
  },
  approvals: [
    { path: SETTINGS, list: ["enabledMcpjsonServers"], member: "countersign" },
    { path: SETTINGS, list: ["permissions", "allow"], member: "mcp__countersign" },
  ],
  plugin: { manifest: ".claude-plugin/plugin.json", load: "claude --plugin-dir" },
  trustStep: "Start `claude` here, and trust the folder.",

  read(given) {
    const payload = fieldsOf(given);
    // Copilot CLI, VS Code and Cursor run the hooks of these settings too, beside their own.
    if ("timestamp" in payload || "cursor_version" in payload) return undefined;
    const isPlan = payload.hook_event_name === "PreToolUse" && payload.tool_name === PLAN_TOOL;
    return heard("claude-code", payload, isPlan ? planOf(payload) : commonEvent(TOOLS, payload));
  },

  // It asks about a plan even when allowed, unless the hook also gives the tool's input.
  write: (event, answer) =>
    commonOutput(event, answer, answer.decision?.type === "allow" ? { updatedInput: {} } : {}),
};

function planOf(payload: Fields): HookEvent | undefined {
  const { plan, planFilePath } = fieldsOf(payload.tool_input);
  const text = textOf(plan);
  return text ? { type: "plan", text, path: textOf(planFilePath) } : undefined;
}
