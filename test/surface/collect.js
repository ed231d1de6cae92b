import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { codesOf } from "./codes.js";
import { libraryOf } from "./library.js";
import { printedBy } from "./printed.js";
import { loadProduct } from "./product.js";
import { withCompiler } from "./types.js";

/** It writes its JSON as that grows, so no type says what it prints. */
const STREAMED = { ingest: { operations: ["ingest"] } };

/** The public surface, read from the declarations that the product runs on. */
export async function collectSurface() {
  const product = await loadProduct();
  const { program, actions } = await declareCommands(product);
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
    const describe = (command, name, heading) => {
      const action = actions.get(command);
      const described = {
        name,
        heading,
        command,
        flags: command.options.filter(
          ({ flags }) => !program.options.some((each) => each.flags === flags),
        ),
        examples: product.examplesOf(command),
        notes: notesOf(command),
        runs: Boolean(action),
        prints: STREAMED[name] ?? (action ? printedBy(compiler, action) : { operations: [] }),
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

/** Also notes the line on which each command is given its action. */
async function declareCommands({ Command, buildProgram, Session, callerOf }) {
  const actions = new Map();
  const { action } = Command.prototype;
  Command.prototype.action = function (handler) {
    actions.set(this, callerOf(new Error()));
    return action.call(this, handler);
  };
  try {
    return { program: await buildProgram([], new Session()), actions };
  } finally {
    Command.prototype.action = action;
  }
}

/** What its help says after the examples. */
function notesOf(command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split(/^Examples?:\n(?: {2}countersign .*\n)+/m)[1]?.trim();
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
