import type { Report } from "../../base/progress.ts";
import type { Log } from "../log/port.ts";

/** An engine besides the default. Its code loads only once an address names it. */
interface Engine {
  schemes: readonly string[];
  /** How its addresses look, for hints. */
  example: string;
  /** `installFolder` is where the user may have put an optional package. */
  open(address: string, installFolder: string, report?: Report): Promise<Log>;
}

const ENGINES: readonly Engine[] = [
  {
    schemes: ["postgres", "postgresql"],
    example: "postgres://…",
    open: async (url, _, report) =>
      (await import("./postgres/log.ts")).openPostgresLog(url, report),
  },
  {
    schemes: ["jazz"],
    example: "jazz:…",
    open: async (address, folder) => (await import("./jazz/log.ts")).openJazzLog(address, folder),
  },
];

export const ENGINE_EXAMPLES = ENGINES.map(({ example }) => example).join(", ");

export function engineFor(scheme: string): Engine | undefined {
  return ENGINES.find(({ schemes }) => schemes.includes(scheme));
}
