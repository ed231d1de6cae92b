import { createReadStream, statSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { explain, fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { asJson, next, paint, table } from "../../base/terminal.ts";
import { command, type Session } from "../../store/workspace/command.ts";
import { refuseWithheld } from "../../trust/secrets/withheld.ts";
import { describeTally, type Input, ingestInputs, ingestStream } from "./ingest.ts";
import type { IngestResult } from "./schema.ts";

const READ_BYTES = 1024 * 1024;

const LISTED = 20;

const REASON_WORDS = {
  idempotency_key: "same idempotency key",
  source_event_id: "same id at the source",
  semantic_fingerprint: "same fingerprint",
  field_transition: "same change of that field",
};

export default [
  command("ingest <files...>", ingestStream, {
    example: "events.jsonl",
    omit: ["name"],
    add: { files: z.array(z.string()) },
    async run(session, { files }) {
      const inputs: Input[] = [];
      for (const file of files) inputs.push(await inputFrom(session, file));
      return (session.flags.json ? printEvery : printSome)(session, inputs);
    },
  }),
];

/** A misspelt name is refused before anything is stored, though each file opens only in its turn. */
async function inputFrom({ cwd }: Session, name: string): Promise<Input> {
  if (name === "-") return { name: "standard input", body: process.stdin };
  const path = resolve(cwd, name);
  const found = statSync(path, { throwIfNoEntry: false });
  const hint = "Nothing was stored. Name a JSON or JSON Lines file, or - for standard input.";
  if (!found) fail("NOT_FOUND", `There is no file ${name}.`, hint);
  if (found.isDirectory()) fail("INVALID_INPUT", `${name} is a folder.`, hint);
  await refuseWithheld(path, name);
  const open = () => createReadStream(path, { highWaterMark: READ_BYTES })[Symbol.asyncIterator]();
  return { name, body: { [Symbol.asyncIterator]: open } };
}

async function printSome(session: Session, inputs: Input[]): Promise<void> {
  const listed: IngestResult[] = [];
  const tally = await ingestInputs(await session.caller(), inputs, (results) =>
    listed.push(...results.slice(0, LISTED - listed.length)),
  );
  await session.print({ listed }, (safe) => [
    ...table(safe.listed.map(row)),
    tally.created + tally.duplicates > LISTED && paint.faint("… (--json lists every one)"),
    `${describeTally(tally)}.`,
    tally.created > 0 && next("state review"),
  ]);
}

function row({ id, eventId, duplicateOf, duplicateReason, watermarkStatus }: IngestResult) {
  const late = watermarkStatus === "out_of_order" ? paint.warning(", late") : "";
  const verdict =
    duplicateOf && duplicateReason
      ? `duplicate of ${shortId(duplicateOf)}: ${REASON_WORDS[duplicateReason]}`
      : paint.good("new") + late;
  return [shortId(eventId), verdict, id];
}

/** One JSON document, written as it grows. After a failure it holds what was stored, and the error. */
async function printEvery(session: Session, inputs: Input[]): Promise<void> {
  const caller = await session.caller();
  const write = (text: string) => new Promise((done) => process.stdout.write(text, done));
  let separator = "";
  await write('{"results": [');
  const ending = await ingestInputs(caller, inputs, (results) => {
    if (results.length === 0) return;
    const items = separator + asJson(results).slice(1, -2);
    separator = ",";
    return write(items);
  }).catch((error: unknown) => {
    process.exitCode = 1;
    return { error: explain(error) };
  });
  await write(`\n],${asJson(ending).slice(1)}\n`);
}
