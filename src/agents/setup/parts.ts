import { fail } from "../../base/errors.ts";
import { program } from "../../base/program.ts";
import type { Client } from "../clients/client.ts";
import { type ClientName, clients } from "../clients/index.ts";
import { SKILL } from "../guidance.ts";
import type { HookOptions } from "../hooks/events.ts";
import { jsonHooks, jsonManifest, jsonMember, jsonServer, withField } from "./json-parts.ts";
import { shellLine } from "./launcher.ts";
import type { Part } from "./part.ts";
import { tomlServer } from "./toml-server.ts";

export interface Wiring extends Partial<HookOptions> {
  /** The words that start Countersign. */
  launcher: string[];
  /** The files are a plugin's, and no project's. */
  asPlugin?: boolean;
}

/** A client's declaration, as edits of a project's files. */
export function partsOf(name: ClientName, wiring: Wiring): Part[] {
  const { launcher, wait = false, guard, asPlugin } = wiring;
  const client = asPlugin ? pluginOf(name) : clients[name];
  const { server, skills, hooks, approvals = [], required } = client;
  const entry = server.entry([...launcher, "mcp"]);
  const flags = [...(wait ? ["--wait"] : []), ...(guard ? ["--guard"] : [])];
  const command = shellLine([...launcher, "hook", name, ...flags]);
  const parts = [
    ...(asPlugin ? [jsonManifest(server.path, { ...program, description: ABOUT })] : []),
    server.path.endsWith(".toml")
      ? tomlServer(server.path, entry)
      : jsonServer(server.path, server.key, entry),
    wholeFile(`${skills}/countersign/SKILL.md`, "skill", `${SKILL}\n<!-- ${SIGNATURE} -->\n`),
    "program" in hooks
      ? wholeFile(hooks.path, "hook", `${hooks.program(command)}\n// ${SIGNATURE}\n`)
      : jsonHooks(hooks.path, name, hooks.events(command, wait)),
    ...approvals.map(({ path, list, member }) => jsonMember(path, list, member)),
  ];
  return parts.map((part) =>
    part.path === required?.path ? withField(part, required.field, required.value) : part,
  );
}

const ABOUT = "A person reviews each plan and change in Countersign";

/** Neither client lets a plugin approve its own tools. */
function pluginOf(name: ClientName): Client {
  const { plugin, server, hooks, ...client } = clients[name];
  const path =
    plugin?.manifest ??
    fail("INVALID_INPUT", `${client.title} has no plugin form.`, "Name claude-code or gemini-cli.");
  const moved = { server: { ...server, path }, hooks: { ...hooks, path: "hooks/hooks.json" } };
  return { ...client, ...moved, skills: "skills", approvals: [] };
}

const SIGNATURE = "From `countersign setup`. Delete this line to keep your own edits.";

function wholeFile(path: string, purpose: Part["purpose"], ours: string): Part {
  return {
    path,
    purpose,
    add(text) {
      const isOutdated = text.includes(SIGNATURE) && text.replaceAll("\r\n", "\n") !== ours;
      return text === "" || isOutdated ? ours : text;
    },
    remove: (text) => (text.includes(SIGNATURE) ? undefined : text),
  };
}
