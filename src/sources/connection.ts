import type * as z from "zod";
import { CountersignError, messageOf } from "../base/errors.ts";
import { refusal } from "../store/workspace/fields.ts";
import type { Call } from "../store/workspace/workspace.ts";
import type { Connection, Setting } from "./module.ts";
import type { Source } from "./settings.ts";

export function connectionTo(source: Source, call: Pick<Call, "signal" | "report">): Connection {
  const { name, place, options } = source;
  const report = (line: string) => call.report(`${name}: ${concealed(line, source)}`);
  return { name, place, options, signal: call.signal, report };
}

export type Failure = z.output<typeof refusal>;

/** Whatever a module threw, with the source's secrets left out. */
export function failureOf(thrown: unknown, setting?: Setting): Failure {
  const wayOut = "Mend the cause, then pull again. What arrived before it is kept.";
  const other = { code: "SOURCE_FAILED", message: messageOf(thrown), hint: wayOut };
  const { code, message, hint } = thrown instanceof CountersignError ? thrown : other;
  return { code, message: setting ? concealed(message, setting) : message, hint };
}

export function concealed(text: string, { options }: Setting): string {
  return Object.entries(options).reduce((rest, [option, variable]) => {
    const secret = option.endsWith("-env") && process.env[variable]?.trim();
    return secret ? rest.replaceAll(secret, `[${variable}]`) : rest;
  }, text);
}
