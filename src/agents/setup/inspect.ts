import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { type ClientName, clients } from "../clients/index.ts";
import { fieldsOf } from "../clients/payload.ts";
import { optionsOf, planSetup } from "./plan.ts";
import { readClientSettings, whatIsUntrusted } from "./trust.ts";

/** What keeps a client that was set up from running the loop. */
export async function inspectClient(root: string, name: ClientName) {
  const { server } = clients[name];
  const servers = fieldsOf((await readClientSettings(join(root, server.path)))[server.key]);
  const { command = "countersign", args = [] } = fieldsOf(servers.countersign);
  const words = [command, args].flat().map(String);
  const launcher = words.includes("mcp") ? words.slice(0, words.lastIndexOf("mcp")) : words;
  const options = await optionsOf(root, name);
  const edits = await planSetup(root, { clients: [name], launcher, ...options });
  return {
    ...options,
    outdated: edits.map(({ path }) => path),
    missingProgram: launcher.slice(0, 1).find((program) => !isInstalled(program)),
    untrusted: await whatIsUntrusted(name, root),
  };
}

function isInstalled(program: string): boolean {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.some((folder) => existsSync(resolve(folder, program)));
}
