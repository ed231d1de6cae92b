// What the collector reads. `loadProduct` bundles it, since plain Node does not read TypeScript.

export { Command } from "@commander-js/extra-typings";
export * as z from "zod";
export { examplesOf } from "../../src/cli/command.ts";
export { buildProgram } from "../../src/cli/program.ts";
export { Session } from "../../src/cli/session.ts";
export { statusOf } from "../../src/http/errors.ts";
export { openApi } from "../../src/http/openapi.ts";
export { sharedServerRoutes } from "../../src/http/routes.ts";
export { createMcpServer } from "../../src/mcp/server.ts";
export { tools } from "../../src/mcp/tools.ts";
export { operations } from "../../src/operations/registry.ts";
