import { fail } from "../../../base/errors.ts";
import { whoIsActing } from "../../../store/workspace/actor.ts";
import { findPlace } from "../../../store/workspace/place.ts";
import { backup, restore } from "../../../upkeep/health/backup.ts";
import { diagnoseClosed, doctor } from "../../../upkeep/health/doctor/doctor.ts";
import { listQuarantine } from "../../../upkeep/health/quarantine.ts";
import { rebuild } from "../../../upkeep/health/rebuild.ts";
import { status } from "../../../upkeep/health/status.ts";
import { verify } from "../../../upkeep/health/verify.ts";
import { command, type Declare, defaultCommand } from "../command.ts";
import { renderDiagnosis, renderQuarantine, renderStatus } from "../render/health.ts";
import { next, paint, plural, table } from "../terminal.ts";

export default ((program, session) => {
  command(program, "status", status.summary, "status --inventory")
    .option("--inventory", "also list sizes, and the largest content")
    .action(async (options) => {
      session.print(await session.run(status, options), renderStatus);
    });

  command(program, "verify", verify.summary, "verify --checkpoint kept.txt")
    .option("--checkpoint <file>", "also prove that the log has only grown since this checkpoint")
    .action(async (options) => {
      const checkpoint = options.checkpoint && (await session.file(options.checkpoint));
      const result = await session.run(verify, { checkpoint });
      if (!result.ok) process.exitCode = 1;
      session.print(result, ({ ok, problems, unlisted, eventCount }) => [
        ...table(problems.map(({ code, message }) => [paint.bad(code), message])),
        ok && checkpoint !== undefined && "The log has only grown since the checkpoint.",
        ok
          ? `${paint.good("Whole.")} ${plural(eventCount, "event")} and all content match their hashes.`
          : `\n${plural(problems.length + unlisted, "problem")} in ${plural(eventCount, "event")}.`,
      ]);
    });

  command(program, "rebuild", rebuild.summary, "rebuild").action(async () => {
    session.print(await session.run(rebuild, {}), ({ eventCount, viewHash }) => [
      `Rebuilt the views from ${plural(eventCount, "event")}.`,
      `${paint.faint("view hash")}  ${viewHash}`,
      next("verify"),
    ]);
  });

  command(program, "doctor", doctor.summary, "doctor").action(async () => {
    const { cwd, flags } = session;
    const { actor } = await whoIsActing(cwd);
    const result = await diagnoseClosed(await findPlace(cwd, flags.store), actor);
    if (!result.ok) process.exitCode = 1;
    session.print(result, renderDiagnosis);
  });

  const quarantine = command(program, "quarantine", listQuarantine.summary, "quarantine list");
  defaultCommand(quarantine, "list", listQuarantine.summary, "quarantine list").action(async () => {
    session.print(await session.run(listQuarantine, {}), renderQuarantine);
  });

  command(
    quarantine,
    "retry",
    "Read them again, and release those that now pass",
    "quarantine retry",
  ).action(async () => {
    // Loaded here, so that `status` starts without all of import.
    const { retryQuarantine } = await import("../../../teams/sync/receive.ts");
    session.print(await session.run(retryQuarantine, {}), ({ released, records }) => [
      `Released ${plural(released, "record")}.`,
      ...renderQuarantine({ records }),
    ]);
  });

  command(program, "backup <file>", backup.summary, "backup ~/backups/ledger.sqlite").action(
    async (file) => {
      session.print(await session.run(backup, { file }), (made) => [
        `Backed up ${plural(made.eventCount, "event")} to ${made.file}, and verified them.`,
      ]);
    },
  );

  command(program, "restore [file]", restore.summary, "restore ~/backups/ledger.sqlite")
    .option("--replace", "also where the store has events; they are kept in a .bak file")
    .option("--afresh", "with no backup: give up what the ledger has lost, and go on")
    .action(async (file, { replace = session.flags.yes, afresh = false }) => {
      if (afresh === (file !== undefined))
        fail("INVALID_INPUT", "Name a backup, or give --afresh.", "Give exactly one of them.");
      const { lossAt, restoreLost, startAfresh } = await import("../../places/recover.ts");
      const { cwd, flags } = session;
      const [acting, place] = await Promise.all([whoIsActing(cwd), findPlace(cwd, flags.store)]);
      const mover = { ...acting, cwd, report: session.note.bind(session) };
      const done =
        file === undefined
          ? await startAfresh(mover, place)
          : !place.engine && (await lossAt(place))
            ? await restoreLost(mover, place, file)
            : await session.run(restore, { file, replace });
      session.print(done, ({ eventCount, replaced }) => [
        `${afresh ? "Started afresh, with" : "Verified and restored"} ${plural(eventCount, "event")}.`,
        replaced && `The earlier ledger is kept at ${replaced}`,
        next("status"),
      ]);
    });
}) satisfies Declare;
