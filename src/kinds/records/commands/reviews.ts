import * as z from "zod";
import { shortId } from "../../../base/ids.ts";
import {
  asJson,
  type Lines,
  next,
  nextPage,
  paint,
  plural,
  printable,
  table,
} from "../../../base/terminal.ts";
import { command } from "../../../store/workspace/command.ts";
import { forModel } from "../../../trust/secrets/for-model.ts";
import { commit, packet, showCommit, triggers } from "../commit/operations.ts";
import { readJsonFile } from "../json-file.ts";
import { modelOutput } from "../schema/output.ts";
import { OUTCOME_WORDS, type PassReport, review } from "../worker/review.ts";
import { sourceOf } from "./files.ts";
import { renderCommit } from "./print.ts";

export default [
  command("state triggers", triggers, {
    print: (page) => [
      ...table(
        page.triggers.map(({ id, source, held, summary }) => [
          id,
          paint.faint(source),
          held ? paint.warning("held") : "",
          summary,
        ]),
      ),
      nextPage("--after", page.next),
      page.triggers.length > 0
        ? next("state review --runner <name>")
        : `No trigger waits.\n${next("ingest <file>")}`,
    ],
  }),

  command("state review [trigger]", review, {
    example: "--runner local --watch",
    notes: "Exits 1 if a run failed.",
    async run(session, input) {
      const stopped = session.untilStopped();
      const report = await session.run(review, input);
      const hasFailed = report.reviews.some(({ status }) => status === "failed");
      if (hasFailed && !stopped.aborted) process.exitCode = 1;
      return report;
    },
    print: (report, { runner }) => renderPass(report, runner),
  }),

  command("state commit <file>", commit, {
    example: "output.json",
    notes: "Exits 1 if the output is rejected; the reasons are recorded.",
    omit: ["output"],
    add: { file: z.string() },
    run: async (session, { file }) =>
      session.run(commit, {
        output: await readJsonFile(sourceOf(session, file), modelOutput, file),
      }),
    print: renderCommit,
    failed: ({ status }) => status === "rejected",
  }),

  command("state result <id>", showCommit, { example: "commit.launch-moved", print: renderCommit }),

  command("packet <trigger>", packet, {
    example: "source.launch-moved > packet.json",
    flags: { records: "--record <id...>", allowedOutputs: "--allow <kind...>" },
    async run(session, input) {
      const { workspace } = await session.caller();
      const built = await forModel(workspace, await session.run(packet, input));
      await session.print(built, () => [asJson(built)]);
    },
  }),
];

function renderPass({ reviews, withheld, gaveUp }: PassReport, runner = "fixture"): Lines {
  const counts = Object.entries(OUTCOME_WORDS).flatMap(([outcome, words]) => {
    const { length } = reviews.filter(({ status }) => status === outcome);
    return length > 0 ? `${length} ${words}` : [];
  });
  const waiting = reviews.filter(({ status }) => status === "pending_approval");
  const first = waiting[0]?.proposalId;
  const kept = Object.entries(withheld).map(([source, count]) =>
    printable(
      `${plural(count, "trigger")} from ${source} stayed here, since ${runner} is remote. A person can allow it: countersign policy set <id> --send ${runner}=${source}`,
    ),
  );
  return [
    reviews.length > 0
      ? `Sent ${plural(reviews.length, "trigger")} to ${runner}: ${counts.join(", ")}.`
      : kept.length === 0 && "No trigger is due.",
    runner === "fixture" &&
      paint.faint(
        "The fixture runner is no model: it only copies a reported field. Name another with --runner.",
      ),
    ...kept,
    gaveUp &&
      paint.bad("It failed too often in a row, so the rest were left. They all still wait."),
    next(waiting.length > 1 ? "inbox" : first ? `state changes ${shortId(first)}` : "brief"),
  ];
}
