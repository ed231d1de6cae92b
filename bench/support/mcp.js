import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { peerFile } from "./peers.js";
import { cli } from "./processes.js";

const SLOWEST_CALL_MS = 600_000;

export function startCountersign(cwd, program = cli) {
  const env = { COUNTERSIGN_HOME: process.env.COUNTERSIGN_HOME };
  return start({ args: [program, "mcp"], cwd, env });
}

export function startMemoryServer(file) {
  const peer = peerFile("@modelcontextprotocol/server-memory/dist/index.js");
  return start({ args: [peer], env: { MEMORY_FILE_PATH: file }, stderr: "ignore" });
}

/** `call` gives a result's text, and rejects unless the server acknowledged the call. */
async function start(parameters) {
  const transport = new StdioClientTransport({ command: process.execPath, ...parameters });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(transport);
  return {
    close: () => client.close(),
    async call(name, input) {
      const { content, isError } = await client.callTool(
        { name, arguments: input },
        { timeout: SLOWEST_CALL_MS },
      );
      if (isError) throw new Error(`${name} failed: ${content[0].text}`);
      return content[0].text;
    },
  };
}
