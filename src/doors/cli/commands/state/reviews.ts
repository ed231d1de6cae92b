import { type Command, Option } from "@commander-js/extra-typings";
import { shortId } from "../../../../base/ids.ts";
import {
  commit,
  packet,
  showCommit,
  triggers,
} from "../../../../kinds/records/commit/operations.ts";
import { readJsonFile } from "../../../../kinds/records/json-file.ts";
import { modelOutput } from "../../../../kinds/records/schema/output.ts";
import { outputKind } from "../../../../kinds/records/schema/packet.ts";
import { review } from "../../../../kinds/records/worker/review.ts";
import { OUTCOME_WORDS, type ShiftReport } from "../../../../kinds/records/worker/shift.ts";
import { command, wholeNumber } from "../../command.ts";
import { renderCommit } from "../../render/state.ts";
import type { Session } from "../../session.ts";
import { asJson, harmless, type Lines, next, paint, plural, table } from "../../terminal.ts";
import { sourceOf } from "./files.ts";

export function declareReviews(program: Command, state: Command, session: Session): void {
  command(state, "triggers", triggers.summary, "state triggers")
    .option("--limit <n>", "how many to list", wholeNumber)
    .option("--after <next>", "go on from an earlier page", wholeNumber)
    .action(async (options) => {
      session.print(await session.run(triggers, options), (page) => [
        ...table(
          page.triggers.map(({ id, source, held, summary }) => [
            id,
            paint.faint(source),
            held ? paint.warning("held") : "",
            summary,
          ]),
        ),
        page.next !== null && paint.faint(`There are more: add --after ${page.next}`),
        page.triggers.length > 0
          ? next("state review --runner <name>")
          : `No trigger waits.\n${next("ingest <file>")}`,
      ]);
    });

  command(state, "review [trigger]", review.summary, "state review --runner local --watch")
    .option("--runner <name>", "who reviews; by default the fixture runner, which is no model")
    .option("--persona <id>", "review as this persona")
    .option("--limit <n>", "stop after this many", wholeNumber)
    .option("--watch", "go on as a worker, until stopped")
    .addHelpText(
      "after",
      "\nA named trigger is reviewed again even if it was before. Exits 1 if a run failed.",
    )
    .action(async (trigger, options) => {
      const stopped = session.untilStopped();
      const report = await session.run(review, { trigger, ...options });
      session.print(report, (safe) => renderShift(safe, options.runner));
      const hasFailed = report.reviews.some(({ status }) => status === "failed");
      if (hasFailed && !stopped.aborted) process.exitCode = 1;
    });

  command(state, "commit <file>", commit.summary, "state commit output.json")
    .addHelpText("after", "\nExits 1 if the output is rejected; the reasons are recorded.")
    .action(async (file) => {
      const output = await readJsonFile(sourceOf(session, file), modelOutput, file);
      const result = await session.run(commit, { output });
      session.print(result, renderCommit);
      if (result.status === "rejected") process.exitCode = 1;
    });

  command(state, "result <commit>", showCommit.summary, "state result commit.launch-moved").action(
    async (id) => session.print(await session.run(showCommit, { id }), renderCommit),
  );

  command(program, "packet <trigger>", packet.summary, "packet source.launch-moved > packet.json")
    .option("--id <id>", "name the packet")
    .option("--persona <id>", "review as this persona")
    .option("--record <id...>", "records to show besides the trigger's candidates")
    .addOption(
      new Option("--allow <kind...>", "allow only these outputs").choices(outputKind.options),
    )
    .action(async (trigger, { id, persona, record, allow }) => {
      const built = await session.run(packet, {
        trigger,
        id,
        persona,
        records: record,
        allowedOutputs: allow,
      });
      session.print(built, () => [asJson(built)]);
    });
}

function renderShift({ reviews, withheld, gaveUp }: ShiftReport, runner = "fixture"): Lines {
  const counts = Object.entries(OUTCOME_WORDS).flatMap(([outcome, words]) => {
    const { length } = reviews.filter(({ status }) => status === outcome);
    return length > 0 ? `${length} ${words}` : [];
  });
  const waiting = reviews.filter(({ status }) => status === "pending_approval");
  const first = waiting[0]?.proposalId;
  const kept = Object.entries(withheld).map(([source, count]) =>
    harmless(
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
