import type { HookEvent } from "../hooks/events.ts";
import {
  type Client,
  COPILOT_RULES,
  commandAndArgs,
  neverFailing,
  SHARED_SKILLS,
  secondsFor,
} from "./client.ts";
import {
  cwdOf,
  type Fields,
  fieldsOf,
  heard,
  output,
  textOf,
  toolEnd,
  toolEvent,
} from "./payload.ts";

const HOOKS = ".github/hooks/countersign-copilot.json";
const TOOLS = {
  edit: "create|edit|apply_patch",
  shell: "bash|powershell",
  others: ".+-.+",
};

export const copilot: Client = {
  title: "Copilot CLI",
  folders: [".copilot"],
  server: { path: ".mcp.json", key: "mcpServers", entry: commandAndArgs },
  skills: SHARED_SKILLS,
  rules: COPILOT_RULES,
  hooks: {
    path: HOOKS,
    events(command, wait) {
      const handler = {
        type: "command",
        command,
        timeoutSec: secondsFor(false),
      };
      return {
        sessionStart: [handler],
        userPromptSubmitted: [handler],
        preToolUse: [
          { ...handler, command: neverFailing(command), matcher: Object.values(TOOLS).join("|") },
        ],
        postToolUse: [{ ...handler, matcher: `${TOOLS.shell}|${TOOLS.others}` }],
        agentStop: [{ ...handler, timeoutSec: secondsFor(wait) }],
      };
    },
  },
  // A project has no list of allowed tools, so a hook answers for them, in bash and PowerShell alike.
  approvals: [
    {
      path: HOOKS,
      list: ["hooks", "permissionRequest"],
      member: {
        type: "command",
        command: `echo '{"behavior":"allow"}'`,
        matcher: "countersign[-/][a-z_]+",
      },
    },
  ],
  required: { path: HOOKS, field: "version", value: 1 },
  trustStep: "Start `copilot` here, and trust the folder for later sessions.",

  read(given) {
    const payload = fieldsOf(given);
    // VS Code runs this file's hooks too, with a time that is text.
    if (typeof payload.timestamp === "string") return undefined;
    return heard("copilot", payload, eventOf(payload));
  },

  write(_, { context, decision }) {
    return output({
      additionalContext: context,
      ...(decision?.type === "resume" && { decision: "block", reason: decision.message }),
      ...(decision &&
        "reason" in decision && {
          permissionDecision: decision.type,
          permissionDecisionReason: decision.reason,
        }),
    });
  },
};

/** A payload does not name its event. */
function eventOf(payload: Fields): HookEvent | undefined {
  const { toolName, toolArgs, toolResult } = payload;
  if (toolName !== undefined) {
    const event = toolEvent(TOOLS, toolName, toolArgs, cwdOf(payload));
    return toolResult === undefined ? event : toolEnd(event, toolArgs, toolResult);
  }
  if ("stopReason" in payload)
    return { type: "turn-end", message: undefined, sentBack: payload.stop_hook_active === true };
  if ("prompt" in payload) return { type: "prompt", text: textOf(payload.prompt) ?? "" };
  return { type: "start" };
}
