import * as z from "zod";
import type { Lines } from "../../base/terminal.ts";
import type { Exactly } from "./input.ts";
import type { Caller, Operation, Steps } from "./workspace.ts";

/** A command as data, which `doors/cli` turns into flags, help and completions. */
export interface Command<Given = Record<string, unknown>, Result = unknown> {
  /** Its name, then the fields that are positional, as in `doc export <document> [path]`. */
  usage: string;
  summary: string;
  /** Each field that is not positional is a flag, and its description is the help. */
  fields: Record<string, z.ZodType>;
  /** Those whose result is its JSON. */
  operations: readonly Operation[];
  /** Where a flag is not named after its field, as in `{ paths: "--path <file...>" }`. */
  flags?: { [Field in keyof Given]?: string };
  /** The fields for which `-` stands for standard input, as it always does for `-m`. */
  stdin?: readonly (keyof Given)[];
  /** What follows the name in each example. */
  example?: string | readonly string[];
  /** Shown after the examples. */
  notes?: string;
  /** It runs when its group is named alone. */
  isDefault?: true;
  /** Ctrl-C aborts its calls, so that it ends tidily. */
  stoppable?: true;
  /** It returns nothing where it has printed by itself. A group has none. */
  run?(session: Session, given: Given): Promise<Result | void>;
  print?(result: Result, given: Given, session: Session): Lines;
  /** Whether the exit code is 1, though there is a result. */
  failed?(result: Result): boolean;
}

type Choices<Given, Result> = Omit<
  Command<Given, Result>,
  "usage" | "summary" | "fields" | "operations"
>;

type InputOf<Shape extends z.ZodRawShape> = {
  [Field in keyof Shape as undefined extends z.input<Shape[Field]> ? never : Field]: z.input<
    Shape[Field]
  >;
} & { [Field in keyof Shape]?: z.input<Shape[Field]> };

/** A command that runs an operation. Its flags, help and JSON are the operation's. */
export function command<
  Input extends z.ZodObject,
  Output extends z.ZodType,
  Added extends z.ZodRawShape = Record<never, never>,
  Omitted extends keyof z.input<Input> = never,
>(
  usage: string,
  operation: Operation<string, Input, Output>,
  declared: {
    summary?: string;
    /** Fields of its own, or in place of the operation's. Only `run` and `print` see them. */
    add?: Added;
    /** Fields of the operation that get no flag. */
    omit?: readonly Omitted[];
    /** Other operations whose result `run` may print. */
    also?: readonly Operation[];
  } & NoInfer<
    Choices<Omit<z.input<Input>, Omitted | keyof Added> & InputOf<Added>, z.output<Output>>
  >,
): Command {
  const { summary = operation.summary, add = {}, omit = [], also = [], ...choices } = declared;
  return {
    usage,
    summary,
    fields: { ...without(operation.input.shape, omit), ...add },
    operations: [operation, ...also],
    run: (session, given) =>
      session.run<z.ZodObject, z.ZodType, Record<string, unknown>>(
        operation,
        without(given, Object.keys(add)),
      ),
    ...(choices as Choices<Record<string, unknown>, unknown>),
  };
}

/** A command whose JSON is no operation's result. */
export function customCommand<Result, Fields extends z.ZodRawShape = Record<never, never>>(
  usage: string,
  summary: string,
  declared: { fields?: Fields } & Choices<InputOf<NoInfer<Fields>>, Result>,
): Command {
  return { usage, summary, fields: {}, operations: [], ...declared } as Command;
}

/** The first word of several commands. */
export function group(name: string, summary: string): Command {
  return { usage: name, summary, fields: {}, operations: [] };
}

/** Optional fields, with their help. */
export const optional = {
  boolean: (help: string) => z.boolean().optional().describe(help),
  string: (help: string) => z.string().optional().describe(help),
  strings: (help: string) => z.array(z.string()).optional().describe(help),
};

/** Reported with the command's example, and exit code 2. */
export class UsageError extends Error {}

export function wrongUsage(message: string): never {
  throw new UsageError(message);
}

/** Splits the values of a flag such as `--set name=value`. */
export function pairs(given: readonly string[] = []): [name: string, value: string][] {
  return given.map((text) => {
    const [, name, value = ""] = /^\s*([^=\s][^=]*?)\s*=(.*)$/s.exec(text) ?? [];
    return name
      ? [name, value]
      : wrongUsage(`"${text}" is invalid. It must be a name, = and a value.`);
  });
}

function without<Value>(record: Record<string, Value>, names: readonly PropertyKey[]) {
  return Object.fromEntries(Object.entries(record).filter(([name]) => !names.includes(name)));
}

/** What a command may ask of the command line that runs it. */
export interface Session {
  /** The global flags. */
  flags: { C?: string; store?: string; json?: boolean; key?: string; yes?: boolean };
  readonly cwd: string;
  /** Opens the store, if it is not open yet. */
  caller(): Promise<Caller>;
  run<Input extends z.ZodObject, Output extends z.ZodType, Given extends z.input<Input>>(
    operation: Operation<string, Input, Output>,
    input: Exactly<z.input<Input>, Given>,
  ): Promise<z.output<Output>>;
  stepsOf(kind: string): Promise<Steps | undefined>;
  /** Prints the result as JSON, or for people as `render` words it. An agent gets it redacted. */
  print<Result>(result: Result, render: (result: Result) => Lines): Promise<void>;
  /**
   * As `print`, but a file or pipe gets `exact` as it is, with its hidden characters named apart.
   * Where an agent may not have it so, it is refused.
   */
  printExact<Result>(
    exact: Buffer | string,
    result: Result,
    render: (result: Result) => Lines,
  ): Promise<void>;
  /** Warnings and progress. On a terminal, progress takes one line until something else is said. */
  note(line: string, kind?: "progress"): void;
  /** The text of a file that an argument names, where `-` stands for standard input. */
  file(path: string, limit?: number): Promise<string>;
  /** Shows the plan, as plain text, and goes on only after a yes, at the terminal or by `--yes`. */
  confirm(plan: readonly string[], question: string): Promise<void>;
  /** From here on Ctrl-C aborts the calls and this signal, and does not end the process. */
  untilStopped(): AbortSignal;
  /** Runs `work` once the result is printed, before the store closes. The last given runs first. */
  onClose(work: () => Promise<unknown>): void;
  close(): Promise<void>;
}
