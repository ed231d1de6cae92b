import { type Client, commandAndArgs, SECRET_VARIABLES, SHARED_SKILLS } from "./client.ts";
import { commonEvent, commonEvents, commonOutput } from "./common-format.ts";
import { fieldsOf, heard } from "./payload.ts";

const TOOLS = { edit: "apply_patch", shell: "Bash", others: "mcp__.*" };

/** A server gets no variable that is not named. These choose the store, the home and git's settings. */
const VARIABLES = [
  "COUNTERSIGN_STORE",
  "COUNTERSIGN_HOME",
  "XDG_DATA_HOME",
  "XDG_CONFIG_HOME",
  "GIT_CONFIG_GLOBAL",
  "NODE_PATH",
  "NODE_EXTRA_CA_CERTS",
  "PGUSER",
  "PGPASSFILE",
  "PGSSLMODE",
  ...SECRET_VARIABLES,
];

export const codex: Client = {
  title: "Codex",
  folders: [".codex"],
  server: {
    path: ".codex/config.toml",
    key: "mcp_servers",
    entry: (words) => ({
      ...commandAndArgs(words),
      env_vars: VARIABLES,
      default_tools_approval_mode: "approve",
    }),
  },
  skills: SHARED_SKILLS,
  rules: { paths: ["AGENTS.md"], characters: 30_000 },
  hooks: {
    path: ".codex/hooks.json",
    events: (command, wait) => commonEvents(command, wait, TOOLS),
  },
  trustStep: "Start `codex` here, trust the project, then trust its hooks with /hooks.",

  read: (given) => heard("codex", fieldsOf(given), commonEvent(TOOLS, fieldsOf(given))),

  write(event, { decision, ...answer }) {
    // It takes any other decision on a tool for a failed hook.
    const isKnown = decision?.type === "deny" || decision?.type === "resume";
    return commonOutput(event, isKnown ? { ...answer, decision } : answer);
  },
};
