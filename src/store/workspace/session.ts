import type * as z from "zod";
import type { Lines } from "../../base/terminal.ts";
import type { Exactly } from "./input.ts";
import type { Caller, Operation, Steps } from "./workspace.ts";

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
  /** Prints the result as JSON, or for people as `render` words it. */
  print<Result>(result: Result, render: (result: Result) => Lines): void;
  /** As `print`, but a file or pipe gets `exact` as it is, with its hidden characters named apart. */
  printExact<Result>(
    exact: Buffer | string,
    result: Result,
    render: (result: Result) => Lines,
  ): void;
  /** Warnings and progress. On a terminal, progress takes one line until something else is said. */
  note(line: string, kind?: "progress"): void;
  /** The text of a file that an argument names, where `-` stands for standard input. */
  file(path: string, limit?: number): Promise<string>;
  /** Shows what is about to happen, and goes on only after a yes, at the terminal or by `--yes`. */
  confirm(plan: readonly string[], question: string): Promise<void>;
  /** From here on Ctrl-C aborts the calls and this signal, and does not end the process. */
  untilStopped(): AbortSignal;
  /** Runs `work` once the result is printed, before the store closes. The last given runs first. */
  onClose(work: () => Promise<unknown>): void;
  close(): Promise<void>;
}
