import { on } from "node:events";
import * as z from "zod";
import { CountersignError, fail } from "../base/errors.ts";
import { formats } from "../base/formats.ts";
import { jsonIn } from "../base/json.ts";
import { splitter } from "../base/text.ts";
import type { ProgramDeclaration } from "./declaration.ts";
import type { Exchange } from "./exchange.ts";
import { type Program, runnerFailed, withProgram } from "./program.ts";

const READY_SECONDS = 30;

/** Source modules share the messages of runners, under a name and version of their own. */
type Protocol = "runner" | "source";

const versioned = z.object({ type: z.literal("ready"), protocol: z.string(), version: z.int() });
const ready = z.object({ build: z.string(), operations: z.array(z.string()) });

const message = z.discriminatedUnion("type", [
  z.object({ type: z.literal("progress"), message: z.string() }),
  z.object({ type: z.literal("result"), output: z.unknown() }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

/** A program that speaks the protocol: a JSON object on each line, starting with `ready`. */
export function askProcess(
  runner: ProgramDeclaration,
  exchange: Exchange<{ task: string }>,
  protocol: Protocol = "runner",
): Promise<void> {
  const { request, reply, progress } = exchange;
  return withProgram(runner, exchange, async (program) => {
    const lines = linesOf(program);
    const silent = setTimeout(
      () => program.stop(malformed(`it said nothing for ${READY_SECONDS} s`)),
      READY_SECONDS * 1000,
    );
    const first = await lines.next().finally(() => clearTimeout(silent));
    if (first.done) throw malformed("it ended without a word");
    reply.build = checkReady(first.value, request.task, protocol);
    program.stdin.end(`${JSON.stringify({ type: "request", ...request })}\n`);

    for await (const line of lines) {
      const said = message.safeParse(jsonIn(line)).data;
      if (said?.type === "progress") {
        progress(said.message);
        continue;
      }
      if (said?.type === "error") runnerFailed(runner, `gave up: ${said.message}`);
      reply.text = said ? JSON.stringify(said.output ?? null) : line;
      if (said) return;
      brokeProtocol("wrote a line that is not a progress, result or error message");
    }
    brokeProtocol("ended without a result");
  });
}

/** When the lines run out because the program failed, that failure is thrown. */
async function* linesOf({ stdout, exit }: Program) {
  // Not `readline`: in newer Nodes it also breaks at U+2028, which JSON strings may hold.
  const split = splitter("\n");
  const filled = (lines: string[]) => lines.map((line) => line.trim()).filter(Boolean);
  for await (const [text] of on(stdout, "data", { close: ["close"] })) yield* filled(split(text));
  yield* filled(split("\n"));
  await exit();
}

/** Returns the program's build. The version comes first, as another may have other fields. */
export function checkReady(line: string, task: string, protocol: Protocol): string {
  const said = jsonIn(line);
  const speaks = versioned.safeParse(said).data;
  if (!speaks) throw malformed(`its first line was ${line}`);
  const { current, oldestReadable } = formats[protocol];
  const name = `countersign-${protocol}`;
  if (speaks.protocol !== name || speaks.version < oldestReadable || speaks.version > current) {
    fail(
      "PROTOCOL_VERSION_MISMATCH",
      `The program speaks ${speaks.protocol} ${speaks.version}; Countersign speaks ${name} ${current}.`,
      "It was sent nothing. Upgrade the older of the two.",
    );
  }
  const offers = ready.safeParse(said).data;
  if (!offers) throw malformed("its build or its operations are missing");
  if (!offers.operations.includes(task)) {
    fail(
      "UNSUPPORTED_TASK",
      `The program offers ${offers.operations.join(", ") || "nothing"}, and this run needs ${task}.`,
      "It was sent nothing. Choose another runner.",
    );
  }
  return offers.build;
}

function malformed(cause: string) {
  return new CountersignError(
    "MALFORMED_READY_HANDSHAKE",
    `The program did not start with a ready message: ${cause}.`,
    "It was sent nothing. If it simply reads a prompt and prints an answer, add it with --pipe.",
  );
}

function brokeProtocol(how: string): never {
  return fail(
    "PROTOCOL_ERROR",
    `The program ${how}.`,
    "Standard output is for protocol messages alone; write anything else to standard error.",
  );
}
