import { type Client, COPILOT_RULES, editorEntry, neverFailing, secondsFor } from "./client.ts";
import { commonEvent, commonOutput } from "./common-format.ts";
import { fieldsOf, heard } from "./payload.ts";

const TOOLS = {
  edit: "editFiles|createFile|create_file|apply_patch|insert_edit_into_file|(multi_)?replace_string_in_file",
  shell: "runTerminalCommand|run_in_terminal",
  others: "mcp_.*",
};

export const vscode: Client = {
  title: "VS Code",
  folders: [".vscode"],
  server: { path: ".vscode/mcp.json", key: "servers", entry: editorEntry },
  skills: ".github/skills",
  rules: COPILOT_RULES,
  hooks: {
    path: ".github/hooks/countersign.json",
    events(command, wait) {
      const handler = { type: "command", command, timeout: secondsFor(false) };
      return {
        SessionStart: [handler],
        UserPromptSubmit: [handler],
        // Copilot CLI runs it too.
        PreToolUse: [{ ...handler, command: neverFailing(command) }],
        PostToolUse: [handler],
        Stop: [{ ...handler, timeout: secondsFor(wait) }],
      };
    },
  },

  read(given) {
    // Copilot CLI runs this file's hooks too, beside its own.
    if (process.env.COPILOT_CLI) return undefined;
    const payload = { hook_event_name: fieldsOf(given).hookEventName, ...fieldsOf(given) };
    return heard("vscode", payload, commonEvent(TOOLS, payload));
  },

  write(event, { decision, ...answer }) {
    if (decision?.type !== "resume") return commonOutput(event, { ...answer, decision });
    return commonOutput(event, answer, { decision: "block", reason: decision.message });
  },
};
