import type { Call } from "../store/workspace/workspace.ts";
import { concealed } from "./failure.ts";
import type { Connection } from "./module.ts";
import type { Source } from "./settings.ts";

export function connectionTo(
  source: Source,
  { signal, report }: Pick<Call, "signal" | "report">,
): Connection {
  const { name, place, options } = source;
  return {
    name,
    place,
    options,
    signal,
    report: (line) => report(`${name}: ${concealed(line, source)}`),
  };
}
