import { customCommand } from "../../../store/workspace/command.ts";

export default [
  customCommand("mcp", "Serve an agent over MCP, on standard input and output", {
    stoppable: true,
    async run(session) {
      const { serveOverStdio } = await import("../../mcp/stdio.ts");
      // Standard output is the protocol's, also when the store cannot be opened.
      session.flags.json = false;
      await serveOverStdio(() => session.caller());
    },
  }),
];
