import type { HookAnswer, HookEvent } from "../hooks/events.ts";
import { type HookEntry, secondsFor } from "./client.ts";
import {
  commandMatcherOf,
  cwdOf,
  type Fields,
  matcherOf,
  output,
  type Tools,
  textOf,
  toolEnd,
  toolEvent,
} from "./payload.ts";

/** Claude Code's format of hooks, which other clients have taken up with small differences. */

const EVENT_NAMES = {
  start: "SessionStart",
  prompt: "UserPromptSubmit",
  edit: "PreToolUse",
  shell: "PreToolUse",
  "shell-end": "PostToolUse",
  plan: "PreToolUse",
  "turn-end": "Stop",
};

export function group(command: string, waitsFor?: string, matcher?: string): HookEntry {
  const timeout = secondsFor(waitsFor !== undefined);
  const status = waitsFor && { statusMessage: `${waitsFor} waits for you: countersign open` };
  return { ...(matcher && { matcher }), hooks: [{ type: "command", command, timeout, ...status }] };
}

export function commonEvents(command: string, wait: boolean, tools: Tools) {
  return {
    SessionStart: [group(command)],
    UserPromptSubmit: [group(command)],
    PreToolUse: [group(command, undefined, matcherOf(tools))],
    PostToolUse: [group(command, undefined, commandMatcherOf(tools))],
    Stop: [group(command, wait ? "The change" : undefined)],
  };
}

/** A person who runs the hook by hand gives no payload, and sees what a conversation starts with. */
export function commonEvent(tools: Tools, payload: Fields): HookEvent | undefined {
  const tool = () => toolEvent(tools, payload.tool_name, payload.tool_input, cwdOf(payload));
  switch (payload.hook_event_name ?? "SessionStart") {
    case "SessionStart":
      return { type: "start" };
    case "UserPromptSubmit":
      return { type: "prompt", text: textOf(payload.prompt) ?? "" };
    case "PreToolUse":
      return tool();
    case "PostToolUse":
    case "PostToolUseFailure":
      return toolEnd(tool(), payload.tool_input, payload.tool_response);
    case "Stop": {
      const message = textOf(payload.last_assistant_message);
      return { type: "turn-end", message, sentBack: payload.stop_hook_active === true };
    }
    default:
      return undefined;
  }
}

/** `added` goes with the fields that belong to the event. */
export function commonOutput(event: HookEvent, answer: HookAnswer, added: Fields = {}) {
  const { context, notice, decision } = answer;
  const resume = decision?.type === "resume" ? decision : undefined;
  const permission = decision?.type === "resume" ? undefined : decision;
  const specific = output({
    additionalContext: event.type === "turn-end" ? undefined : context,
    permissionDecision: permission?.type,
    permissionDecisionReason: permission && "reason" in permission ? permission.reason : undefined,
    ...added,
  });
  return output({
    systemMessage: notice,
    decision: resume && "block",
    reason: resume?.message,
    hookSpecificOutput: specific && { hookEventName: EVENT_NAMES[event.type], ...specific },
  });
}
