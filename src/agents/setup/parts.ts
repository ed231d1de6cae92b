import { type ClientName, clients } from "../clients/index.ts";
import { SKILL } from "../guidance.ts";
import type { HookOptions } from "../hooks/events.ts";
import { jsonHooks, jsonMember, jsonServer, withVersion } from "./json-parts.ts";
import { shellLine } from "./launcher.ts";
import type { Part } from "./part.ts";
import { tomlServer } from "./toml-server.ts";

export interface Wiring extends Partial<HookOptions> {
  /** The words that start Countersign. */
  launcher: string[];
}

/** A client's declaration, as edits of a project's files. */
export function partsOf(name: ClientName, { launcher, wait = false, guard }: Wiring): Part[] {
  const { server, skills, hooks, approvals = [], versioned } = clients[name];
  const entry = server.entry([...launcher, "mcp"]);
  const flags = [...(wait ? ["--wait"] : []), ...(guard ? ["--guard"] : [])];
  const command = shellLine([...launcher, "hook", name, ...flags]);
  const settings = [
    "program" in hooks
      ? wholeFile(hooks.path, "hook", `${hooks.program(command)}\n// ${SIGNATURE}\n`)
      : jsonHooks(hooks.path, name, hooks.events(command, wait)),
    ...approvals.map(({ path, list, member }) => jsonMember(path, list, member)),
  ];
  return [
    server.path.endsWith(".toml")
      ? tomlServer(server.path, entry)
      : jsonServer(server.path, server.key, entry),
    wholeFile(`${skills}/countersign/SKILL.md`, "skill", `${SKILL}\n<!-- ${SIGNATURE} -->\n`),
    ...(versioned ? settings.map(withVersion) : settings),
  ];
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
