import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { fail, messageOf } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import { checkpoint } from "../../../upkeep/proof/checkpoint.ts";
import { receipt } from "../../../upkeep/proof/receipt.ts";
import { verifyReceipt } from "../../../upkeep/proof/verify-receipt.ts";
import { command, type Declare } from "../command.ts";
import { statusWords } from "../render/status.ts";
import { asJson, type Lines, next, paint, table } from "../terminal.ts";

export default ((program, session) => {
  command(program, "checkpoint", checkpoint.summary, "checkpoint > kept.txt").action(async () => {
    session.print(await session.run(checkpoint, {}), (signed) => [signed.checkpoint.trimEnd()]);
  });

  const receipts = command(program, "receipt", receipt.summary, "receipt 5e21")
    .argument("<decision>")
    .option("--out <file>", "where to write it")
    .action(async (decision, { out }) => {
      const made = await session.run(receipt, { decision });
      const file = out ?? `receipt-${shortId(made.events[0]?.id ?? decision)}.json`;
      await writeFile(resolve(session.cwd, file), `${asJson(made)}\n`, { flag: "wx" }).catch(
        (error: unknown) =>
          fail(
            "INVALID_INPUT",
            `${file} cannot be written: ${messageOf(error)}`,
            "Name a new file with --out.",
          ),
      );
      session.print({ file, ...made }, () => [`Wrote ${file}.`, next(`receipt verify ${file}`)]);
    });

  command(
    receipts,
    "verify <file>",
    "Verify a receipt; it needs no store",
    "receipt verify receipt-5e21.json",
  ).action(async (file) => {
    const result = verifyReceipt(await session.file(file));
    if (!result.ok) process.exitCode = 1;
    session.print(result, renderVerified);
  });
}) satisfies Declare;

function renderVerified({
  problems,
  decision,
  revision,
  checks,
  checkpoint,
}: ReturnType<typeof verifyReceipt>): Lines {
  if (problems.length > 0 || !decision || !revision) return problems.map(paint.bad);
  return [
    `${paint.good("The receipt verifies.")} Compare its keys with those that you know.`,
    ...table([
      ["decision", `${statusWords(decision.value)} by ${decision.actor} at ${decision.occurredAt}`],
      ["signed by", decision.signers.join(", ")],
      ["revision", `${revision.id} by ${revision.actor}`],
      ["object", revision.objectId],
      ...checks.map(({ id, exitCode, observed }) => [
        "check",
        `${shortId(id)}: exit ${exitCode}, ${observed ? "observed" : "reported"}`,
      ]),
      ["checkpoint", `${checkpoint.size} events, signed by ${checkpoint.signers.join(", ")}`],
    ]),
  ];
}
