import * as z from "zod";
import type { Caller, Operation } from "../../store/workspace/workspace.ts";

/** An operation in an agent's terms: fewer fields in, fewer words out, and no rule of its own. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  /** What it runs. Those that are `local` decide where it can be offered. */
  operations: readonly Operation[];
  input: Input;
  /** What its operation reports, such as a file that was left out, follows its result. */
  warns?: true;
  /** It records only what it told the agent, so a client may allow it in plan mode. */
  onlyReads?: true;
  run(caller: Caller, input: z.output<Input>): Promise<string>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

type Schema = z.core.JSONSchema.JSONSchema;

/**
 * Only the keywords that every client and model takes. The others are refused by one or another,
 * and the operation checks its input anyway.
 */
export function listedSchema(input: z.ZodObject): Schema {
  return plain(z.toJSONSchema(input, { io: "input" }));
}

function plain({ type, description, items, properties, required }: Schema): Schema {
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [
    name,
    plain(field as Schema),
  ]);
  return {
    type,
    ...(description && { description }),
    ...(items && { items: plain(items as Schema) }),
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(required && { required }),
  };
}
