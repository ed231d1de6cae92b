import * as z from "zod";
import { CountersignError, explain } from "../../base/errors.ts";
import { progress } from "../../base/progress.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { isStorageFault } from "../../store/workspace/storage-fault.ts";
import type { Call, Caller } from "../../store/workspace/workspace.ts";
import { type Observation, observe } from "./observation.ts";
import { type Fault, type Located, parseValue, readRecords } from "./records.ts";
import { type IngestResult, ingestResult, sourceEvent } from "./schema.ts";
import { storeBatch } from "./store.ts";

export interface Input {
  name: string;
  body: Call["body"];
}

const tally = z.object({
  created: z.int(),
  duplicates: z.int(),
  late: z.int().describe("How many of those created came out of order"),
});
export type Tally = z.output<typeof tally>;

export const ingestStream = defineOperation({
  name: "ingest",
  summary: "Record source events from a JSON object, an array or JSON Lines",
  access: "write",
  streams: ["application/json", "application/jsonl"],
  input: z.object({ name: z.string().default("body").describe("What errors call the input") }),
  output: tally.extend({ results: z.array(ingestResult) }),
  async run(call, { name }) {
    const results: IngestResult[] = [];
    const inputs = [{ name, body: call.body }];
    return { ...(await ingestInputs(call, inputs, (some) => results.push(...some))), results };
  },
});

/**
 * Stores the records in order, up to the first bad one. Results go to `take` as they become
 * durable and are not held, so an input of any length needs the same memory.
 */
export async function ingestInputs(
  { workspace, report = () => {}, signal }: Caller,
  inputs: Iterable<Input>,
  take: (results: IngestResult[]) => unknown,
): Promise<Tally> {
  const sum: Tally = { created: 0, duplicates: 0, late: 0 };
  for (const { name, body } of inputs) {
    const tell = progress(report, name, "source events");
    let record = 1;
    for await (const read of readRecords(body)) {
      const { batch, fault = read.fault } = observeValid(read.records);
      const first = record;
      try {
        signal?.throwIfAborted();
        for await (const results of storeBatch(workspace, batch)) {
          record += results.length;
          count(sum, results);
          await take(results);
        }
      } catch (error) {
        const { line = 1 } = read.records[record - first] ?? {};
        stop(name, record, { line, error: explain(error) }, sum);
      }
      if (fault) stop(name, record, fault, sum);
      tell(record - 1);
    }
    if (record === 1) report(`${name} holds no source events.`);
  }
  return sum;
}

export function describeTally({ created, duplicates, late }: Tally): string {
  const shown = (amount: number) => amount.toLocaleString("en");
  const lateNote = late > 0 ? ` (${shown(late)} late)` : "";
  return `${shown(created)} new${lateNote}, ${shown(duplicates)} duplicate${duplicates === 1 ? "" : "s"}`;
}

function observeValid(records: readonly Located[]): { batch: Observation[]; fault?: Fault } {
  const batch: Observation[] = [];
  for (const { line, value } of records) {
    try {
      batch.push(observe(parseValue(sourceEvent, value)));
    } catch (error) {
      return { batch, fault: { line, error: explain(error) } };
    }
  }
  return { batch };
}

function count(sum: Tally, results: readonly IngestResult[]): void {
  for (const { created, watermarkStatus } of results) {
    sum[created ? "created" : "duplicates"]++;
    if (created && watermarkStatus === "out_of_order") sum.late++;
  }
}

function stop(name: string, record: number, { line, error }: Fault, sum: Tally): never {
  const before = `Everything before this record is stored (${describeTally(sum)})`;
  const refused =
    sum.created + sum.duplicates === 0
      ? "Nothing was stored."
      : `${before}; it and all after it are not.`;
  // The views can fail after the ledger took the batch.
  const account = isStorageFault(error) ? `${before}; it and some after it may be too.` : refused;
  const wayOut = error.hint.replace(/^Nothing was \w+\. /, "");
  throw new CountersignError(
    error.code,
    `${name}, line ${line}${line === record ? "" : `, record ${record}`}: ${error.message}`,
    `${account} ${wayOut} It is safe to send the whole input again.`,
    { cause: error.cause },
  );
}
