import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import * as z from "zod";
import { fail, messageOf } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { asJson, type Lines, next, paint, table } from "../../base/terminal.ts";
import { statusWords } from "../../review/commands/words.ts";
import { command, customCommand, optional } from "../../store/workspace/command.ts";
import { checkpoint } from "./checkpoint.ts";
import { receipt, verifyReceipt } from "./receipt.ts";

export default [
  command("checkpoint", checkpoint, {
    example: "> kept.txt",
    print: (signed) => [signed.checkpoint.trimEnd()],
  }),

  customCommand("receipt <decision>", receipt.summary, {
    example: "5e21",
    fields: { ...receipt.input.shape, out: optional.string("The file to write it to") },
    async run(session, { decision, out }) {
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
      return { file, ...made };
    },
    print: ({ file }) => [`Wrote ${file}.`, next(`receipt verify ${file}`)],
  }),

  customCommand("receipt verify <file>", "Verify a receipt; it needs no store", {
    example: "receipt-5e21.json",
    fields: { file: z.string() },
    run: async (session, { file }) => verifyReceipt(await session.file(file)),
    print: renderVerified,
    failed: ({ ok }) => !ok,
  }),
];

function renderVerified(verified: Awaited<ReturnType<typeof verifyReceipt>>): Lines {
  const { problems, decision, revision, checks, checkpoint } = verified;
  if (problems.length > 0 || !decision || !revision) return problems.map(paint.bad);
  return [
    `${paint.good("The receipt verifies.")} Compare its keys with those that you know.`,
    ...table([
      ["decision", `${statusWords(decision.value)} by ${decision.actor} at ${decision.occurredAt}`],
      ...decision.signers.map((signer) => ["signed by", signer]),
      ...(decision.project ? [["in project", decision.project]] : []),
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
