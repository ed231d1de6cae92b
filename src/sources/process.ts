import * as z from "zod";
import { CountersignError, fail, hasCode } from "../base/errors.ts";
import { askProcess } from "../runners/process-runner.ts";
import type { ModuleDeclaration } from "./declaration.ts";
import type { Connection, SourceModule } from "./module.ts";
import { parseReply } from "./service.ts";
import { checkedEvent } from "./store.ts";

const TIMEOUT_SECONDS = 600;

const page = z.object({
  events: z.array(z.unknown()),
  cursor: z.string().optional(),
  watermark: z.string().optional(),
  more: z.boolean().default(false),
});

type Asker = Pick<Connection, "name" | "signal" | "report">;

/** A module that is a program. It is started for each request, so for each page of a pull. */
export function processModule(command: string[], declaration: ModuleDeclaration): SourceModule {
  const askAbout = ({ place, options, ...asker }: Connection, task: string, cursor?: string) =>
    ask(command, asker, task, { place, options, cursor });
  return {
    declaration,
    preflight: async (connection) =>
      parseReply("the program", z.string(), await askAbout(connection, "source.preflight")),
    async *pull(connection, from) {
      for (let cursor = from; ; ) {
        const answer = await askAbout(connection, "source.pull", cursor);
        const { more, events, ...rest } = parseReply("the program", page, answer);
        yield { ...rest, events: events.map(checkedEvent) };
        if (!more) return;
        if ((rest.cursor ?? cursor) === cursor) {
          fail("PROTOCOL_ERROR", "The program has more, but gave no new cursor.", "Mend it.");
        }
        cursor = rest.cursor;
      }
    },
  };
}

export async function ask(
  command: string[],
  asker: Asker,
  task: string,
  about = {},
): Promise<unknown> {
  const { name, signal, report } = asker;
  const request = { task, ...about };
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const reply = { text: "" };
  await askProcess(
    { name, kind: "process", command, remote: false, timeoutSeconds: TIMEOUT_SECONDS },
    { request, reply, progress: report, signal: AbortSignal.any([signal, timeout]) },
    "source",
  ).catch((error: unknown) => {
    const hint = "Mend the module's program, or add the source again with another command.";
    if (timeout.aborted) fail("SOURCE_FAILED", `The program took over ${TIMEOUT_SECONDS} s.`, hint);
    if (!(error instanceof CountersignError)) throw error;
    // Its errors are worded for runners.
    const code = hasCode(error, "RUNNER_FAILED") ? "SOURCE_FAILED" : error.code;
    fail(code, error.message.replace(`Runner ${name}`, "The program"), hint);
  });
  return JSON.parse(reply.text);
}
