import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { clientNames, clients } from "./index.ts";

// test/clients runs five of the clients. These payloads follow the docs of the other two.
const cwd = resolve("/work/shop");
const inCursor = { conversation_id: "c1", model: "m", cursor_version: "3", workspace_roots: [cwd] };
const inVsCode = { session_id: "c1", timestamp: "2026-02-09T10:30:00.000Z", cwd };
const edit = { type: "edit", paths: [resolve(cwd, "a.js")] };
const push = { type: "shell", command: "git push" };
const tool = (hook_event_name, tool_name, tool_input) => ({
  hook_event_name,
  tool_name,
  tool_input,
});

test.for([
  ["cursor", { hook_event_name: "sessionStart" }, { type: "start" }],
  ["cursor", { hook_event_name: "beforeSubmitPrompt", prompt: "Go" }, { text: "Go" }],
  ["cursor", tool("preToolUse", "Write", { file_path: "a.js" }), edit],
  ["cursor", tool("preToolUse", "Shell", { command: "git push" }), push],
  ["cursor", { hook_event_name: "stop", loop_count: 1 }, { type: "turn-end", sentBack: true }],
  ["vscode", { hookEventName: "UserPromptSubmit", prompt: "Go" }, { text: "Go" }],
  ["vscode", tool("PreToolUse", "editFiles", { files: ["a.js"] }), edit],
  ["vscode", tool("PreToolUse", "run_in_terminal", { command: "git push" }), push],
  ["vscode", { hook_event_name: "Stop" }, { type: "turn-end", sentBack: false }],
])("%s sends %j", ([client, fields, event]) => {
  const payload = { ...(client === "cursor" ? inCursor : inVsCode), ...fields };
  const conversation = { client, id: "c1", cwd };
  expect(clients[client].read(payload)).toMatchObject({ conversation, event });
  expect(clients["claude-code"].read(payload)).toBeUndefined();
});

test("Cursor and VS Code are answered in their own words", () => {
  const [end, resume] = [{ type: "turn-end" }, { decision: { type: "resume", message: "Fix" } }];
  const deny = { decision: { type: "deny", reason: "No" } };
  expect(clients.cursor.write(end, resume)).toEqual({ followup_message: "Fix" });
  expect(clients.cursor.write(push, deny)).toEqual({ permission: "deny", agent_message: "No" });
  expect(clients.vscode.write(end, resume)).toEqual({
    hookSpecificOutput: { hookEventName: "Stop", decision: "block", reason: "Fix" },
  });
  expect(clients.vscode.write(push, deny).hookSpecificOutput.permissionDecision).toBe("deny");
});

test.for(clientNames)("%s is told nothing, and allowed nothing, by an empty answer", (name) => {
  for (const event of [edit, push, { type: "plan" }, { type: "turn-end" }])
    expect(clients[name].write(event, {})).toBeUndefined();
  expect(clients[name].read({}).event).toEqual({ type: "start" });
});

test("a patch names each of its files, and another server's tool counts as a command", () => {
  const read = (...called) => clients.codex.read({ cwd, ...tool("PreToolUse", ...called) })?.event;
  const command = "*** Update File: a.js\r\n*** Move to: b.js\r\n+*** Add File: no.js\r\n";
  expect(read("apply_patch", { command }).paths).toEqual([...edit.paths, resolve(cwd, "b.js")]);
  expect(read("mcp__files__write", {})).toEqual({ type: "shell", command: "" });
  expect(read("mcp__countersign__propose_edit", {})).toBeUndefined();
});

test("Gemini CLI's plan is read without its byte order mark", () => {
  const path = resolve(scratchFolder(), "plan.md");
  writeFileSync(path, "\uFEFF# Refunds\n");
  const payload = tool("BeforeTool", "exit_plan_mode", { plan_filename: path });
  const { event } = clients["gemini-cli"].read(payload);
  expect(event).toEqual({ type: "plan", text: "# Refunds\n", path });
});

test("a command has ended, unless it or its client says that something goes on", () => {
  const ended = (input, tool_response) =>
    clients["claude-code"].read({ ...tool("PostToolUse", "Bash", input), tool_response })?.event;
  const plain = { command: "make 2>&1 && make test &>log", run_in_background: false };
  expect(ended(plain)).toEqual({ type: "shell-end" });
  expect(ended(plain, { backgroundTaskId: "b1" })).toBeUndefined();
  expect(ended({ ...plain, run_in_background: true })).toBeUndefined();
  expect(ended({ command: "make watch & sleep 1" })).toBeUndefined();
});
