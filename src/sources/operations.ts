import * as z from "zod";
import { shortName } from "../runners/declaration.ts";
import { refusal } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { connectionTo } from "./connection.ts";
import { failureOf } from "./failure.ts";
import { healthOfSources, sourceHealth } from "./health.ts";
import { keepFailure, recordProbe } from "./history.ts";
import { loadModule } from "./load.ts";
import { type Pulled, pulled, pullSource } from "./pull.ts";
import { chosenNames, type Source, sourceNamed } from "./settings.ts";

const oneOrAll = z.object({ name: shortName.optional().describe("By default, every source") });

export const listSources = defineOperation({
  name: "source.list",
  summary: "List the sources, with each one's health and freshness",
  access: "read",
  input: z.object({}),
  output: z.object({ sources: z.array(sourceHealth) }),
  run: async ({ workspace }) => ({ sources: await healthOfSources(workspace) }),
});

export const pullSources = defineOperation({
  name: "source.pull",
  summary: "Record what is new in one source, or in all",
  access: "write",
  input: oneOrAll,
  output: z.object({ created: z.int(), sources: z.array(pulled) }),
  async run(call, { name }) {
    const sources = await forEachSource<Pulled>(call, name, pullSource, { created: 0 });
    return { created: sources.reduce((sum, { created }) => sum + created, 0), sources };
  },
});

const probed = z.object({
  name: z.string(),
  status: z.enum(["passed", "failed"]),
  checkedAt: z.string(),
  found: z.string().nullable().describe("What the probe reached"),
  error: refusal.nullable(),
});
type Probed = z.output<typeof probed>;

export const preflightSources = defineOperation({
  name: "source.preflight",
  summary: "Probe one source, or all, to show that it can be read",
  access: "write",
  input: oneOrAll,
  output: z.object({ sources: z.array(probed) }),
  async run(call, { name }) {
    const blank = { checkedAt: new Date().toISOString(), found: null };
    return { sources: await forEachSource<Probed>(call, name, probe, blank) };
  },
});

async function probe(call: Call, source: Source): Promise<Probed> {
  const { name } = source;
  const checkedAt = new Date().toISOString();
  const { found, error } = await loadModule(source)
    .then((module) => module.preflight(connectionTo(source, call)))
    .then(
      (found) => ({ found, error: null }),
      (thrown: unknown) => ({ found: null, error: failureOf(thrown, source) }),
    );
  call.signal.throwIfAborted();
  if (error) await keepFailure(call.workspace, source, error);
  await recordProbe(call.workspace, source, { at: checkedAt, errorCode: error?.code ?? null });
  return { name, status: error ? "failed" : "passed", checkedAt, found, error };
}

/** `blank` completes the result of a source that could not even be tried. */
async function forEachSource<Result>(
  call: Call,
  chosen: string | undefined,
  work: (call: Call, source: Source) => Promise<Result>,
  blank: Omit<Result, "name" | "status" | "error">,
) {
  const results = [];
  for (const name of await chosenNames(call.workspace, chosen)) {
    if (call.signal.aborted) break;
    results.push(
      await sourceNamed(call.workspace, name).then(
        (source) => work(call, source),
        (error: unknown) => ({
          name,
          status: "failed" as const,
          ...blank,
          error: failureOf(error),
        }),
      ),
    );
  }
  return results;
}
