import { next, paint, plural, table } from "../../base/terminal.ts";
import { command } from "../../store/workspace/command.ts";
import { findPlace } from "../../store/workspace/place.ts";
import { whoIsActing } from "../../trust/identity.ts";
import { backup } from "./backup.ts";
import { diagnoseClosed, doctor } from "./doctor/doctor.ts";
import { renderDiagnosis, renderStatus } from "./print.ts";
import { rebuild } from "./rebuild.ts";
import { status } from "./status.ts";
import { verify } from "./verify.ts";

export default [
  command("status", status, { example: "--inventory", print: renderStatus }),

  command("verify", verify, {
    example: "--checkpoint kept.txt",
    flags: { checkpoint: "--checkpoint <file>" },
    run: async (session, { checkpoint: file }) =>
      session.run(verify, { checkpoint: file && (await session.file(file)) }),
    print: ({ ok, problems, unlisted, eventCount }, { checkpoint }) => [
      ...table(problems.map(({ code, message }) => [paint.bad(code), message])),
      ok && checkpoint !== undefined && "The log has only grown since the checkpoint.",
      ok
        ? `${paint.good("Whole.")} ${plural(eventCount, "event")} and all content match their hashes.`
        : `\n${plural(problems.length + unlisted, "problem")} in ${plural(eventCount, "event")}.`,
    ],
    failed: ({ ok }) => !ok,
  }),

  command("rebuild", rebuild, {
    print: ({ eventCount, viewHash }) => [
      `Rebuilt the views from ${plural(eventCount, "event")}.`,
      `${paint.faint("view hash")}  ${viewHash}`,
      next("verify"),
    ],
  }),

  command("doctor", doctor, {
    run: async ({ cwd, flags }) =>
      diagnoseClosed(await findPlace(cwd, flags.store), (await whoIsActing(cwd)).actor),
    print: renderDiagnosis,
    failed: ({ ok }) => !ok,
  }),

  command("backup <file>", backup, {
    example: "~/backups/ledger.sqlite",
    print: ({ eventCount, file }) => [
      `Backed up ${plural(eventCount, "event")} to ${file}, and verified them.`,
    ],
  }),
];
