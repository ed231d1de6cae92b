import { shortId } from "../../base/ids.ts";
import { next, paint, plural, table } from "../../base/terminal.ts";
import { command, group } from "../../store/workspace/command.ts";
import { type Finding, placeOf } from "./findings.ts";
import { listSecrets, overrideSecret } from "./operations.ts";

export default [
  group("secrets", listSecrets.summary),

  command("secrets list [subject]", listSecrets, {
    summary: "List the findings of one subject, or of the whole store",
    example: "91d0",
    isDefault: true,
    async run(session, input) {
      const result = await session.run(listSecrets, input);
      for (const warning of result.warnings) session.note(warning);
      return result;
    },
    print: ({ open, overridden, findings, exclusions }) => [
      ...table(findings.map(row)),
      ...exclusions.map(
        ({ glob, source, files, findings }) =>
          `${paint.faint("excluded")}  ${glob}: ${plural(findings, "finding")} in ${plural(files, "file")} ${paint.faint(`(${source})`)}`,
      ),
      `${plural(open, "open finding")}${overridden > 0 ? `, ${overridden} overridden` : ""}.`,
      open > 0 && "An open finding blocks export, sync, linking and remote models.",
      open > 0 && "If it is no secret: countersign secrets override <finding> -m <why>",
      open > 0 && `If it is one, revoke it first.\n${next("erase --text -")}`,
    ],
  }),

  command("secrets override <finding>", overrideSecret, {
    example: '5be2 -m "Sample"',
    omit: ["subject"],
    print: ({ overrideId }) => [
      `Overrode it, wherever the same text appears (${shortId(overrideId)}).`,
      next("secrets"),
    ],
  }),
];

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
