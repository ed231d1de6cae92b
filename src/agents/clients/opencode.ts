import { type Client, SHARED_SKILLS } from "./client.ts";
import { commonEvent } from "./common-format.ts";
import { commandMatcherOf, fieldsOf, heard, matcherOf, output } from "./payload.ts";

const TOOLS = { edit: "edit|multiedit|write|apply_patch", shell: "bash", others: ".+_.+" };

export const opencode: Client = {
  title: "opencode",
  folders: [".opencode", ".config/opencode"],
  server: { path: "opencode.json", key: "mcp", entry: (command) => ({ type: "local", command }) },
  skills: SHARED_SKILLS,
  rules: { paths: ["AGENTS.md"] },
  hooks: { path: ".opencode/plugins/countersign.js", program: plugin },
  // It would add this by itself, and so change a committed file.
  required: { path: "opencode.json", field: "$schema", value: "https://opencode.ai/config.json" },

  read: (given) => heard("opencode", fieldsOf(given), commonEvent(TOOLS, fieldsOf(given))),
  write: (_, answer) => output({ ...answer }),
};

/** opencode has plugins in place of hooks. This one passes its events on, and holds no rule. */
function plugin(command: string): string {
  return `import { exec } from "node:child_process";

const COMMAND = ${JSON.stringify(command)};

// Kept outside the plugin, which \`opencode run\` starts anew when an agent is sent back to work.
const [parents, sessions] = [new Map(), new Map()];
const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);

export const Countersign = async ({ client, directory: cwd }) => {
  async function hook(hook_event_name, id, fields) {
    const model = sessions.get(rootOf(id))?.message.model?.modelID;
    const payload = { hook_event_name, session_id: rootOf(id), cwd, model, ...fields };
    const printed = new Promise((resolve) => {
      const { stdin } = exec(COMMAND, { cwd }, (_, stdout) => resolve(stdout));
      stdin.on("error", () => {}).end(JSON.stringify(payload));
    });
    const answer = await printed.then(JSON.parse).catch(() => ({}));
    if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "info" } });
    return answer;
  }

  async function endTurn(id, session) {
    const { decision } = await hook("Stop", id, { stop_hook_active: session.isSentBack });
    session.isSentBack = decision?.type === "resume";
    if (!session.isSentBack) return;
    const { agent, model } = session.message;
    const parts = [{ type: "text", text: decision.message }];
    await client.session.prompt({ path: { id }, body: { agent, model, parts } });
  }

  return {
    async "chat.message"({ sessionID: id }, { message, parts }) {
      if (parents.has(id)) return;
      const known = sessions.get(id);
      sessions.set(id, Object.assign(known ?? { cwd, endings: [] }, { message, isWorking: true }));
      if (known?.isSentBack) return;
      const prompt = parts.map(({ text }) => text ?? "").join("\\n");
      const start = known ? {} : await hook("SessionStart", id);
      const { context } = await hook("UserPromptSubmit", id, { prompt });
      const text = [start.context, context].filter(Boolean).join("\\n\\n");
      const ids = { id: \`\${parts.at(-1)?.id}z\`, sessionID: id, messageID: message.id };
      if (text && parts.length > 0) parts.push({ ...ids, type: "text", text, synthetic: true });
    },
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (!/${matcherOf(TOOLS)}/.test(tool)) return;
      const { decision } = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (decision?.type === "deny") throw new Error(decision.reason);
    },
    async "tool.execute.after"({ tool, sessionID, args }) {
      if (/${commandMatcherOf(TOOLS)}/.test(tool))
        await hook("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
    },
    async event({ event: { type, properties } }) {
      const { info, sessionID: id } = properties;
      if (type === "session.created" && info.parentID) parents.set(info.id, info.parentID);
      const session = sessions.get(id);
      if (type !== "session.idle" || !session?.isWorking) return;
      session.isWorking = false;
      session.endings.push(endTurn(id, session).catch(() => {}));
    },
    // Events are not awaited, so \`opencode run\` would exit before the turn's work is proposed.
    async dispose() {
      for (const session of sessions.values())
        if (session.cwd === cwd) for (const ending of session.endings) await ending;
    },
  };
};
`;
}
