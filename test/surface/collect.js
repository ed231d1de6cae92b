import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { codesOf } from "./codes.js";
import { libraryOf } from "./library.js";
import { customResults } from "./printed.js";
import { loadProduct } from "./product.js";
import { withCompiler } from "./types.js";

/** The public surface, read from the declarations that the product runs on. */
export async function collectSurface() {
  const product = await loadProduct();
  const program = await product.buildProgram([], new product.ProcessSession());
  const schemaOf = (schema, io) => product.z.toJSONSchema(schema, { io, unrepresentable: "any" });
  const { paths } = product.openApi(product.sharedServerRoutes);
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => ({
      ...route,
      name: `${method.toUpperCase()} ${path}`,
    })),
  );
  const mcp = { local: await listMcp(product, true), shared: await listMcp(product, false) };

  return withCompiler((compiler) => {
    const results = customResults(compiler);
    const describe = (command, name, heading) => {
      const { usage, notes, run, operations } = product.declarationOf(command);
      const described = {
        name,
        heading,
        command,
        flags: command.options.filter(
          ({ flags }) => !program.options.some((each) => each.flags === flags),
        ),
        examples: product.examplesOf(command),
        notes,
        runs: Boolean(run),
        prints: { operations: operations.map(({ name }) => name), schema: results.get(usage) },
      };
      const children = command.commands.flatMap((child) =>
        describe(child, `${name} ${child.name()}`, heading),
      );
      return [described, ...children];
    };
    return {
      program,
      commands: program.commands.flatMap((command) =>
        describe(command, command.name(), command.helpGroup().replace(/:$/, "")),
      ),
      operations: product.operations.map((operation) => ({
        ...operation,
        input: schemaOf(operation.input, "input"),
        output: schemaOf(operation.output, "output"),
        route: routes.find(({ operationId }) => operationId === operation.name),
      })),
      routes: routes.filter(({ operationId }) => !operationId),
      mcp: {
        ...mcp.local,
        tools: mcp.local.tools.map((listed) => {
          const { input, operations } = product.tools.find(({ name }) => name === listed.name);
          return {
            ...listed,
            // The listing leaves out the bounds and choices that the server holds a call to.
            input: schemaOf(input, "input"),
            operations: operations.map(({ name }) => name),
            isShared: mcp.shared.tools.some(({ name }) => name === listed.name),
          };
        }),
      },
      library: libraryOf(compiler),
      codes: codesOf(compiler).map(({ code, isError }) => ({
        code,
        status: isError ? product.statusOf(code) : undefined,
      })),
    };
  });
}

async function listMcp({ createMcpServer }, local) {
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "surface", version: "1" });
  await createMcpServer({ actor: "agent:surface" }, { local }).connect(ours);
  await client.connect(theirs);
  const offered = client.getServerCapabilities();
  const listing = {
    tools: (await client.listTools()).tools,
    prompts: offered.prompts ? (await client.listPrompts()).prompts : [],
    resources: offered.resources ? (await client.listResources()).resources : [],
  };
  await client.close();
  return listing;
}
