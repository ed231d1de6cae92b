import { type Client, editorEntry, SHARED_SKILLS, secondsFor } from "./client.ts";
import { commonEvent } from "./common-format.ts";
import { fieldsOf, heard, output, textOf } from "./payload.ts";

const HOOKS = ".cursor/hooks.json";
const TOOLS = { edit: "Write|Delete", shell: "Shell", others: "MCP:.*" };

const COMMON_NAMES: Record<string, string> = {
  sessionStart: "SessionStart",
  beforeSubmitPrompt: "UserPromptSubmit",
  preToolUse: "PreToolUse",
  postToolUse: "PostToolUse",
  stop: "Stop",
};

export const cursor: Client = {
  title: "Cursor",
  folders: [".cursor"],
  server: { path: ".cursor/mcp.json", key: "mcpServers", entry: editorEntry },
  skills: SHARED_SKILLS,
  rules: { paths: ["AGENTS.md", ".cursorrules", ".cursor/rules/**/*.mdc"] },
  hooks: {
    path: HOOKS,
    events(command, wait) {
      const handler = { type: "command", command, timeout: secondsFor(false) };
      return {
        sessionStart: [handler],
        beforeSubmitPrompt: [handler],
        preToolUse: [{ ...handler, matcher: Object.values(TOOLS).join("|") }],
        postToolUse: [{ ...handler, matcher: `${TOOLS.shell}|${TOOLS.others}` }],
        stop: [{ ...handler, timeout: secondsFor(wait) }],
      };
    },
  },
  required: { path: HOOKS, field: "version", value: 1 },

  read(given) {
    const fields = fieldsOf(given);
    const { hook_event_name: name, conversation_id, workspace_roots, loop_count } = fields;
    const payload = {
      ...fields,
      hook_event_name: COMMON_NAMES[String(name)] ?? name,
      session_id: conversation_id,
      tool_response: fields.tool_output,
      // On Windows a root is written as /C:/project.
      cwd: textOf(fieldsOf(workspace_roots)[0])?.replace(/^\/(?=\w:)/, ""),
      stop_hook_active: Number(loop_count) > 0,
    };
    return heard("cursor", payload, commonEvent(TOOLS, payload));
  },

  write({ type }, { context, notice, decision }) {
    if (decision?.type === "resume") return { followup_message: decision.message };
    if (decision && "reason" in decision)
      return { permission: decision.type, agent_message: decision.reason, user_message: notice };
    if (type === "turn-end" || context === undefined) return undefined;
    return output({ additional_context: context, continue: type === "prompt" || undefined });
  },
};
