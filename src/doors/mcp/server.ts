import { setImmediate as nextTurn } from "node:timers/promises";
import {
  CLIENT_INFO_META_KEY,
  McpServer,
  type StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { INSTRUCTIONS } from "../../agents/guidance.ts";
import { inConversation, serverConversation } from "../../agents/hooks/conversation.ts";
import { explain } from "../../base/errors.ts";
import { program } from "../../base/program.ts";
import { isPerson, UNKNOWN_AGENT } from "../../store/workspace/actor.ts";
import type { Caller } from "../../store/workspace/workspace.ts";
import { agentNamed } from "../../trust/identity.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { parseArguments } from "./arguments.ts";
import { hintForModel } from "./hints.ts";
import { bounded } from "./result.ts";
import { listedSchema, type Tool } from "./tool.ts";
import { tools } from "./tools.ts";

const introduction = z
  .object({ [CLIENT_INFO_META_KEY]: z.object({ name: z.string() }) })
  .optional();

interface Reach {
  /** The agent is on this machine, so its paths mean something here. */
  local: boolean;
  /** Sees each call as it starts, with what follows its reply, so that the store closes after both. */
  onCall?: (call: Promise<unknown>) => void;
  /** The store for the next call, where the server follows one that was switched. */
  follow?: () => Promise<Caller["workspace"]>;
}

/** The server for one caller, over any transport. It acts as an agent, whoever the caller is. */
export function createMcpServer(caller: Caller, reach: Reach): McpServer {
  const { local, onCall } = reach;
  const mcp = new McpServer(program, { instructions: INSTRUCTIONS });
  const isNamedAgent = !isPerson(caller.actor) && caller.actor !== UNKNOWN_AGENT;
  for (const tool of local ? tools : tools.flatMap(fromAfar)) {
    const isRead = tool.onlyReads ?? tool.operations.every(({ access }) => access === "read");
    const listing = {
      description: tool.description,
      inputSchema: unchecked(tool),
      // Nothing is ever overwritten, so a client need not ask before each call.
      annotations: isRead
        ? { readOnlyHint: true }
        : { destructiveHint: false, openWorldHint: false },
    };
    mcp.registerTool(tool.name, listing, (given, { mcpReq }) => {
      // Newer clients name themselves in each request, older ones once.
      const client =
        introduction.safeParse(mcpReq.envelope).data?.[CLIENT_INFO_META_KEY] ??
        mcp.server.getClientVersion();
      const actor = isNamedAgent ? caller.actor : agentNamed(client?.name);
      const signal = AbortSignal.any([mcpReq.signal, ...(caller.signal ? [caller.signal] : [])]);
      const conversation = local ? serverConversation(actor) : undefined;
      const later: (() => Promise<void>)[] = [];
      const afterReply: Caller["afterReply"] = onCall && ((work) => later.push(work));
      const asking = { ...caller, actor, conversation, signal, afterReply, requestId: undefined };
      const call = answer(tool, asking, reach, given);
      onCall?.(
        call.then(async () => {
          for (const work of later) await nextTurn().then(work);
        }),
      );
      return call;
    });
  }
  return mcp;
}

/** The tool as an agent on another machine has it, if at all. */
function fromAfar(tool: Tool): Tool[] {
  if (tool.operations.some(({ local }) => local)) return [];
  const { worktree: _, ...fields } = tool.input.shape;
  return [{ ...tool, input: z.object(fields) }];
}

async function answer(tool: Tool, caller: Caller, { follow, local }: Reach, given: object) {
  let { workspace } = caller;
  try {
    if (follow) workspace = await follow();
    const input = parseArguments(tool.input, given);
    const warnings: string[] = [];
    const report = (line: string) => {
      if (tool.warns) warnings.push(line);
    };
    const author = local ? await inConversation(caller) : caller;
    const result = await tool.run({ ...author, workspace, report }, input);
    const texts = [result, ...(warnings.length > 0 ? await forModel(workspace, warnings) : [])];
    return { content: texts.map((text) => ({ type: "text" as const, text })) };
  } catch (thrown) {
    const refusal = explain(thrown).toJSON();
    const error = { ...refusal, hint: hintForModel(refusal, tool) };
    // If the store itself failed, that error quotes none of its text.
    const text = bounded({ error: await forModel(workspace, error).catch(() => error) });
    return { content: [{ type: "text" as const, text }], isError: true };
  }
}

/** Lets any arguments through, so that bad ones get the same kind of error as every refusal. */
function unchecked({ input }: Tool): StandardSchemaWithJSON<object> {
  const schema = () => listedSchema(input);
  return {
    "~standard": {
      version: 1,
      vendor: program.name,
      validate: (value) => ({ value: Object(value) }),
      jsonSchema: { input: schema, output: schema },
    },
  };
}
