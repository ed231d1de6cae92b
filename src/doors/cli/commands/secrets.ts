import { shortId } from "../../../base/ids.ts";
import { type Finding, placeOf } from "../../../trust/secrets/findings.ts";
import { listSecrets, overrideSecret } from "../../../trust/secrets/operations.ts";
import { command, type Declare, defaultCommand, wholeNumber } from "../command.ts";
import { next, paint, plural, table } from "../terminal.ts";

export default ((program, session) => {
  const secrets = command(program, "secrets", listSecrets.summary, "secrets 91d0");

  defaultCommand(
    secrets,
    "list [subject]",
    "List the findings of one subject, or of the whole store",
    "secrets list 91d0",
  )
    .option("--limit <n>", "list at most this many", wholeNumber)
    .action(async (subject, { limit }) => {
      const result = await session.run(listSecrets, { subject, limit });
      for (const warning of result.warnings) session.note(warning);
      session.print(result, ({ open, overridden, findings, exclusions }) => [
        ...table(findings.map(row)),
        ...exclusions.map(
          ({ glob, source, files, findings }) =>
            `${paint.faint("excluded")}  ${glob}: ${plural(findings, "finding")} in ${plural(files, "file")} ${paint.faint(`(${source})`)}`,
        ),
        `${plural(open, "open finding")}${overridden > 0 ? `, ${overridden} overridden` : ""}.`,
        open > 0 && "An open finding blocks export, sync, linking and remote models.",
        open > 0 && "If it is no secret: countersign secrets override <finding> -m <why>",
        open > 0 && `If it is one, revoke it first.\n${next("erase --text -")}`,
      ]);
    });

  command(
    secrets,
    "override <finding>",
    overrideSecret.summary,
    'secrets override 5be2 -m "Sample"',
  )
    .option("-m, --message <text>", "the reason")
    .action(async (finding, { message }) => {
      session.print(await session.run(overrideSecret, { finding, message }), ({ overrideId }) => [
        `Overrode it, wherever the same text appears (${shortId(overrideId)}).`,
        next("secrets"),
      ]);
    });
}) satisfies Declare;

function row(finding: Finding): string[] {
  const { id, status, rule, events, onlyBefore } = finding;
  const [first, ...others] = events.map((event) => shortId(event.id));
  return [
    shortId(id),
    status === "open" ? paint.bad(status) : paint.faint(status),
    rule,
    paint.faint(`event ${first}${others.length > 0 ? ` +${others.length}` : ""}`),
    placeOf(finding) + (onlyBefore ? paint.faint(": the change removes it, but git has it") : ""),
  ];
}
