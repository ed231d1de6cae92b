import { type Client, SHARED_SKILLS } from "./client.ts";
import { commonEvent } from "./common-format.ts";
import { fieldsOf, heard, matcherOf, output } from "./payload.ts";

const TOOLS = { edit: "edit|multiedit|write|apply_patch", shell: "bash", others: ".+_.+" };

export const opencode: Client = {
  title: "opencode",
  folders: [".opencode", ".config/opencode"],
  server: { path: "opencode.json", key: "mcp", entry: (command) => ({ type: "local", command }) },
  skills: SHARED_SKILLS,
  hooks: { path: ".opencode/plugins/countersign.js", program: plugin },

  read: (given) => heard("opencode", fieldsOf(given), commonEvent(TOOLS, fieldsOf(given))),
  write: (_, answer) => output({ ...answer }),
};

/** opencode has plugins in place of hooks. This one passes its events on, and holds no rule. */
function plugin(command: string): string {
  return `import { exec } from "node:child_process";

const COMMAND = ${JSON.stringify(command)};

export const Countersign = async ({ client, directory: cwd }) => {
  const [parents, prompts, resumed] = [new Map(), new Map(), new Set()];
  const endings = new Set();
  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);

  async function hook(hook_event_name, id, fields) {
    const model = prompts.get(rootOf(id))?.model?.modelID;
    const payload = { hook_event_name, session_id: rootOf(id), cwd, model, ...fields };
    const printed = await new Promise((resolve) => {
      const { stdin } = exec(COMMAND, { cwd }, (error, stdout) => resolve(error ? "" : stdout));
      stdin.on("error", () => {}).end(JSON.stringify(payload));
    });
    const answer = JSON.parse(printed || "{}");
    if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "info" } });
    return answer;
  }

  async function endTurn(id) {
    const { decision } = await hook("Stop", id, { stop_hook_active: resumed.delete(id) });
    if (decision?.type !== "resume") return;
    resumed.add(id);
    const { agent, model } = prompts.get(id);
    const parts = [{ type: "text", text: decision.message }];
    await client.session.prompt({ path: { id }, body: { agent, model, parts } });
  }

  return {
    async "chat.message"({ sessionID: id }, { message, parts }) {
      if (parents.has(id) || resumed.has(id)) return;
      const isFirst = !prompts.has(id);
      prompts.set(id, message);
      const prompt = parts.map(({ text }) => text ?? "").join("\\n");
      const start = isFirst ? await hook("SessionStart", id) : {};
      const { context } = await hook("UserPromptSubmit", id, { prompt });
      const text = [start.context, context].filter(Boolean).join("\\n\\n");
      const ids = { id: \`\${parts.at(-1).id}z\`, sessionID: id, messageID: message.id };
      if (text) parts.push({ ...ids, type: "text", text, synthetic: true });
    },
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (!/${matcherOf(TOOLS)}/.test(tool)) return;
      const { decision } = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (decision?.type === "deny") throw new Error(decision.reason);
    },
    async event({ event: { type, properties } }) {
      const { info, sessionID: id } = properties;
      if (type === "session.created" && info.parentID) parents.set(info.id, info.parentID);
      if (type === "session.idle" && prompts.has(id)) endings.add(endTurn(id).catch(() => {}));
    },
    // Events are not awaited, and \`opencode run\` would exit before the turn's work is proposed.
    async dispose() {
      for (const ending of endings) await ending;
    },
  };
};
`;
}
