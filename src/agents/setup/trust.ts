import { readFile, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { sha256 } from "../../base/hash.ts";
import { decodeText } from "../../base/text.ts";
import { type ClientName, clients } from "../clients/index.ts";
import { type Fields, fieldsOf } from "../clients/payload.ts";
import { findHandlers } from "./json-parts.ts";
import { valueAt } from "./jsonc.ts";

/** What of a project a client does not trust, by the person's own settings. They are only read. */
export async function whatIsUntrusted(name: ClientName, root: string): Promise<string | undefined> {
  const folder = await realpath(root);
  const isTrusted = await FOLDER_TRUST[name]?.(foldersFrom(folder));
  if (isTrusted === false) return "this folder";
  const events = name === "codex" ? await untrustedCodexHooks(folder) : [];
  return events.length > 0 ? `the hooks for ${events.join(", ")}` : undefined;
}

const FOLDER_TRUST: Partial<Record<ClientName, (folders: string[]) => Promise<boolean>>> = {
  async "claude-code"(folders) {
    const { projects } = await settingsAt(process.env.CLAUDE_CONFIG_DIR, "", ".claude.json");
    const project = (folder: string) => fieldsOf(fieldsOf(projects)[folder.replaceAll("\\", "/")]);
    return folders.some((folder) => project(folder).hasTrustDialogAccepted === true);
  },
  async codex([folder = ""]) {
    const { projects } = await codexSettings();
    return fieldsOf(fieldsOf(projects)[folder]).trust_level === "trusted";
  },
  async copilot(folders) {
    const { trustedFolders } = await settingsAt(
      process.env.COPILOT_HOME,
      ".copilot",
      "config.json",
    );
    return Array.isArray(trustedFolders) && folders.some((one) => trustedFolders.includes(one));
  },
  async "gemini-cli"(folders) {
    const { security } = await settingsAt(undefined, ".gemini", "settings.json");
    if (fieldsOf(fieldsOf(security).folderTrust).enabled === false) return true;
    const rules = await settingsAt(undefined, ".gemini", "trustedFolders.json");
    const ruleFor = (folder: string) =>
      Object.entries(rules).find(
        ([path, rule]) => (rule === "TRUST_PARENT" ? dirname(path) : path) === folder,
      )?.[1];
    return (folders.map(ruleFor).find(Boolean) ?? "DO_NOT_TRUST") !== "DO_NOT_TRUST";
  },
};

/** Codex silently skips a hook unless it has recorded the hash of the hook as it stands. */
async function untrustedCodexHooks(root: string): Promise<string[]> {
  const file = join(root, clients.codex.hooks.path);
  const text = JSON.stringify(await readClientSettings(file));
  const states = fieldsOf(fieldsOf((await codexSettings()).hooks).state);
  return Object.keys(fieldsOf(valueAt(text, ["hooks"]))).filter((event) =>
    findHandlers(text, "codex", event).some((at) => {
      const event_name = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
      const { command, statusMessage, timeout = 600, type } = fieldsOf(valueAt(text, at));
      const hooks = [{ async: false, command, statusMessage, timeout, type }];
      const matcher = valueAt(text, [...at.slice(0, -2), "matcher"]);
      const hash = `sha256:${sha256(JSON.stringify({ event_name, hooks, matcher }))}`;
      const state = fieldsOf(states[[file, event_name, at[2], at[4]].join(":")]);
      return state.trusted_hash !== hash || state.enabled === false;
    }),
  );
}

const codexSettings = () => settingsAt(process.env.CODEX_HOME, ".codex", "config.toml");

function settingsAt(moved: string | undefined, folder: string, file: string): Promise<Fields> {
  return readClientSettings(join(moved || join(homedir(), folder), file));
}

/** A file that is missing or broken sets nothing. */
export async function readClientSettings(file: string): Promise<Fields> {
  try {
    const text = decodeText(await readFile(file));
    return fieldsOf(file.endsWith(".toml") ? parseToml(text) : parseJson(text));
  } catch {
    return {};
  }
}

/** The folder, then each above it. */
function foldersFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(dirname(folder))];
}
