// What the collector reads. `loadProduct` bundles it, since plain Node does not read TypeScript.

export * as z from "zod";
export { buildProgram } from "../../src/doors/cli/program.ts";
export { declarationOf, examplesOf } from "../../src/doors/cli/register.ts";
export { ProcessSession } from "../../src/doors/cli/session.ts";
export { statusOf } from "../../src/doors/http/errors.ts";
export { openApi } from "../../src/doors/http/openapi.ts";
export { sharedServerRoutes } from "../../src/doors/http/routes.ts";
export { createMcpServer } from "../../src/doors/mcp/server.ts";
export { tools } from "../../src/doors/mcp/tools.ts";
export { operations } from "../../src/doors/operations/registry.ts";
