import { stringify } from "smol-toml";
import { vi } from "vitest";
import { MODEL_URL } from "./machine.js";

/**
 * For each client: its settings for the scripted model, its own step of trust, and how its model
 * calls tools. The arguments allow only the client's own shell and edits, never Countersign's tools.
 */

const KEY = "not-a-real-key-for-the-scripted-model";

export const claudeCode = {
  env: {
    ANTHROPIC_BASE_URL: MODEL_URL,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  },
  trust: ({ repo, writeInHome }) =>
    writeInHome(".claude.json", {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [repo.root]: { hasTrustDialogAccepted: true } },
    }),
  words: (prompt) => ["claude", "-p", prompt, "--allowedTools", "Bash,Write"],
  again: (prompt) => [...claudeCode.words(prompt), "--continue"],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  create: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
  call: (name, input) => ({ tool: `mcp__countersign__${name}`, input }),
};

const codex = {
  isSandboxed: true,
  env: { SCRIPTED_KEY: KEY },
  async trust(machine) {
    const provider = { name: "scripted", base_url: MODEL_URL, env_key: "SCRIPTED_KEY" };
    const settings = {
      model: "gpt-5.5",
      model_provider: "scripted",
      model_providers: { scripted: { ...provider, wire_api: "responses" } },
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      projects: { [machine.repo.root]: { trust_level: "trusted" } },
    };
    machine.writeInHome(".codex/config.toml", stringify(settings));
    const hooks = await listCodexHooks(machine);
    const state = hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]);
    settings.hooks = { state: Object.fromEntries(state) };
    machine.writeInHome(".codex/config.toml", stringify(settings));
  },
  words: (...prompt) => ["codex", "exec", "--sandbox", "workspace-write", ...prompt],
  again: (prompt) => codex.words("resume", "--last", prompt),
  shell: (cmd) => ({ tool: "exec_command", input: { cmd, login: false, yield_time_ms: 30_000 } }),
  create: (path, content) => ({
    tool: "apply_patch",
    input: `*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\n`,
  }),
  call: (tool, input) => ({ namespace: "mcp__countersign", tool, input }),
};

async function listCodexHooks({ start, repo }) {
  const server = start(["codex", "app-server"], codex.env);
  const calls = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [repo.root] } },
  ];
  for (const call of calls) server.stdin.write(`${JSON.stringify(call)}\n`);
  const listed = () => JSON.parse(/^\{"id":2,.*\n/m.exec(server.output())[0]);
  const { result } = await vi.waitFor(listed, { timeout: 60_000, interval: 100 });
  server.stdin.end();
  await server.exited;
  return result.data[0].hooks;
}

const geminiCli = {
  env: { GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_API_KEY: KEY },
  trust({ repo, writeInHome }) {
    writeInHome(".gemini/trustedFolders.json", { [repo.root]: "TRUST_FOLDER" });
    writeInHome(".gemini/settings.json", {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    });
  },
  words: (prompt) => [
    "gemini",
    "-m=gemini-2.5-pro",
    "--allowed-tools=run_shell_command,write_file",
    "-p",
    prompt,
  ],
  again: (prompt) => [...geminiCli.words(prompt), "--resume", "latest"],
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  create: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
  call: (name, input) => ({ tool: `mcp_countersign_${name}`, input }),
};

const copilot = {
  env: {
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: MODEL_URL,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: "scripted",
    COPILOT_AUTO_UPDATE: "false",
  },
  trust: ({ repo, writeInHome }) =>
    writeInHome(".copilot/config.json", { trustedFolders: [repo.root] }),
  words: (prompt) => ["copilot", "-p", prompt, "--allow-tool=shell", "--allow-tool=write"],
  again: (prompt) => [...copilot.words(prompt), "--continue"],
  shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
  create: (path, file_text) => ({ tool: "create", input: { path, file_text } }),
  call: (name, input) => ({ tool: `countersign-${name}`, input }),
};

const opencode = {
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    // It tries to install its types for plugins, and would retry for a minute.
    npm_config_offline: "true",
  },
  trust: ({ writeInHome }) =>
    writeInHome(".config/opencode/opencode.json", {
      model: "scripted/scripted",
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: MODEL_URL, apiKey: KEY },
          models: { scripted: {} },
        },
      },
    }),
  words: (prompt) => ["opencode", "run", prompt],
  again: (prompt) => [...opencode.words(prompt), "--continue"],
  shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
  create: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
  call: (name, input) => ({ tool: `countersign_${name}`, input }),
};

export const drivers = {
  "claude-code": claudeCode,
  codex,
  "gemini-cli": geminiCli,
  copilot,
  opencode,
};
