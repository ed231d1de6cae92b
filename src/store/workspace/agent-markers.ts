import { existsSync } from "node:fs";

/**
 * Variables that coding agents set for the commands that they run, by agent. A test holds this
 * against the list in `@vercel/detect-agent`, which cannot say which marker it found.
 */
const MARKERS = {
  "claude-code": ["CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE", "CLAUDE_CODE_IS_COWORK"],
  codex: ["CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI"],
  cursor: ["CURSOR_AGENT", "CURSOR_EXTENSION_HOST_ROLE=agent-exec"],
  "gemini-cli": ["GEMINI_CLI"],
  copilot: ["COPILOT_CLI", "COPILOT_AGENT"],
  opencode: ["OPENCODE", "OPENCODE_CLIENT"],
  antigravity: ["ANTIGRAVITY_AGENT"],
  augment: ["AUGMENT_AGENT"],
  cline: ["CLINE_ACTIVE"],
  goose: ["GOOSE_TERMINAL"],
  replit: ["REPL_ID"],
};

/** Any agent may set these, to its name or to 1. CI is here because some jobs run in a terminal. */
const GENERAL_MARKERS = ["AI_AGENT", "AGENT", "CI"];

const DEVIN_FOLDER = "/opt/.devin";

export interface Marker {
  /** Such as "CODEX_CI is set". */
  found: string;
  agent?: string;
}

export function findMarker(atTerminal: boolean): Marker | undefined {
  for (const [agent, markers] of Object.entries(MARKERS)) {
    const marker = markers.find(isSet);
    if (marker) return { found: `${marker} is set`, agent };
  }
  // Claude Code's IDE extensions also set this one in the person's own terminal.
  if (!atTerminal && isSet("CLAUDECODE"))
    return { found: "CLAUDECODE is set", agent: "claude-code" };
  if (existsSync(DEVIN_FOLDER)) return { found: `${DEVIN_FOLDER} exists`, agent: "devin" };
  const marker = GENERAL_MARKERS.find(isSet);
  if (!marker) return undefined;
  const value = valueOf(marker);
  return { found: `${marker} is set`, agent: /^(1|true)$/i.test(value) ? undefined : value };
}

function isSet(marker: string): boolean {
  const [name = "", expected] = marker.split("=");
  return expected ? valueOf(name) === expected : !/^(|0|false)$/i.test(valueOf(name));
}

function valueOf(name: string): string {
  return process.env[name]?.trim() ?? "";
}
